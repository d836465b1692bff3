"""Default splitting against the default Kohonen map of the same shape, on real tables."""

import numpy as np
from sklearn import datasets

import somsim

SEEDS = 10
METRICS = ("quantization_error", "topographic_error")


def tables():
    for name in ("iris", "wine", "breast_cancer"):
        yield name, getattr(datasets, f"load_{name}")().data, "standard"
    yield "digits", datasets.load_digits().data, "none"
    grey = datasets.load_sample_image("china.jpg").mean(axis=2)[:424]
    yield "image blocks", grey.reshape(106, 4, 160, 4).swapaxes(1, 2).reshape(-1, 16), "none"


if __name__ == "__main__":
    for name, data, scale in tables():
        line = f"{name:14}{data.shape!s:13}"
        for model, seeds in (("kfm", 1), ("splitting", SEEDS)):  # Batch KFM uses no chance.
            nets = [somsim.fit(data, model, seed, scale=scale) for seed in range(seeds)]
            errors = [np.mean([net.measure(kind, data) for net in nets]) for kind in METRICS]
            line += f"  {model} {nets[0].layout.grid.shape} QE {errors[0]:.4g} TE {errors[1]:.3f}"
        print(line)
