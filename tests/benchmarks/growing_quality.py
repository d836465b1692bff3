"""How the growing networks behave with their defaults: python tests/benchmarks/growing_quality.py

The FCPS files are read from the folder that SOMSIM_REFERENCE_DATA names, if it is set.
"""

import os
import tempfile
from pathlib import Path

import numpy as np
from sklearn import datasets

import somsim

MODELS = ("gcs1", "gcs2", "gng", "neural_gas", "growing_grid", "lbg")
MOVING = {
    "jump": {"kind": "jumping", "of": ["uniform", "gaussians"], "every": 20_000},
    "drift": {"kind": "drifting", "of": "ring", "every": 40_000},
}


def report(distributions, models, metrics):
    scenario = {"distributions": distributions, "models": models, "metrics": metrics}
    results = somsim.run(scenario | {"seed": 1, "repeats": 10, "history": {"points": 0}})
    print("\nunits", *metrics)
    for distribution, model, _, cells, _ in results.summary():
        means = (cells[name].mean for name in ("units", *metrics))
        print(distribution, model, *("-" if mean is None else f"{mean:.3g}" for mean in means))


def bundled(name, folder, **options):
    path = folder / f"{name}.csv"
    getattr(datasets, f"load_{name}")(as_frame=True).frame.to_csv(path, index=False)
    scale = "none" if name == "digits" else "standard"
    return {"kind": "file", "path": path, "label": "target", "scale": scale} | options


def at_rest(folder):
    np.save(skewed := folder / "skewed.npy", np.random.default_rng(0).lognormal(size=(5000, 4)))
    distributions = {
        "C": {"kind": "fritzke_c"},
        "digits": bundled("digits", folder),
        "lognormal": {"kind": "file", "path": skewed, "scale": "none"},
    }
    models = {kind: {"kind": kind, "units": 100} for kind in MODELS}
    models["gcs2, removal = 0"] = models["gcs2"] | {"removal": 0}
    models["kfm"] = {"kind": "kfm", "topology": {"kind": "lattice", "shape": [10, 10]}}
    report(distributions, models, ["mean_squared_error", "topographic_error"])


def moving():
    same = {"units": 100, "signals": 40_000}
    models = {kind: {"kind": kind} | same for kind in ("gcs", "gng", "neural_gas")}
    models["gng, utility = 3"] = models["gng"] | {"utility": 3}
    report(MOVING, models, ["mean_squared_error", "dead_units"])


def supervised(folder):
    names = ("wine", "breast_cancer", "digits")
    models = {kind: {"kind": kind, "units": 200} for kind in ("supervised_gcs", "gcs2")}
    report({name: bundled(name, folder, holdout=0.3) for name in names}, models, ["accuracy"])


def clusters(folder):
    print("\nseeds of 40 that find the number of clusters")
    for name, units, count in (("Hepta", 100, 7), ("Chainlink", 200, 2), ("Chainlink", 400, 2)):
        for kind in ("gcs1", "gcs2", "gng"):
            path = folder / "esom" / f"{name}.lrn"
            nets = (somsim.fit(path, kind, seed, units=units) for seed in range(40))
            print(name, units, kind, sum(net.clusters().max() + 1 == count for net in nets))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        at_rest(Path(scratch))
        moving()
        supervised(Path(scratch))
    if reference := os.environ.get("SOMSIM_REFERENCE_DATA"):
        clusters(Path(reference))
