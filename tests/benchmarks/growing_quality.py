"""How the growing networks behave with their defaults: python tests/benchmarks/growing_quality.py

The FCPS files are read from the folder that SOMSIM_REFERENCE_DATA names, if it is set.
"""

import os
from pathlib import Path

import numpy as np
from sklearn import datasets

import somsim

MODELS = ("gcs1", "gcs2", "gng", "neural_gas", "growing_grid", "kfm", "lbg")
ISLANDS = {"kind": "jumping", "of": ["uniform", "gaussians"], "every": 20_000}
DRIFT = {"kind": "drifting", "of": "ring", "every": 40_000}


def report(title, distributions, models, metrics):
    scenario = {"seed": 1, "repeats": 10, "history": {"points": 0}, "metrics": metrics}
    print(f"\n{title}: units, {', '.join(metrics)}")
    for pairing in somsim.run(
        scenario | {"distributions": distributions, "models": models}
    ).summary():
        means = (pairing.cells[name].mean for name in ("units", *metrics))
        print(
            pairing.distribution, pairing.model, *("-" if m is None else f"{m:.3g}" for m in means)
        )


def at_rest():
    models = {kind: {"kind": kind, "units": 100} for kind in MODELS}
    models["kfm"] = {"kind": "kfm", "topology": {"kind": "lattice", "shape": [10, 10]}}
    tables = {
        "digits": datasets.load_digits().data,
        "lognormal": np.random.default_rng(0).lognormal(size=(5000, 4)),
    }
    distributions = {"C": {"kind": "fritzke_c"}} | {
        name: {"kind": "file", "path": rows, "scale": "none"} for name, rows in tables.items()
    }
    metrics = ["mean_squared_error", "topographic_error", "distribution_error"]
    report("At rest", distributions, models, metrics)


def moving():
    same = {"units": 100, "signals": 40_000}
    models = {kind: {"kind": kind} | same for kind in ("gcs", "gng", "neural_gas")}
    models["utility"] = models["gng"] | {"utility": 3}
    report(
        "Moving", {"jump": ISLANDS, "drift": DRIFT}, models, ["mean_squared_error", "dead_units"]
    )


def supervised():
    models = {kind: {"kind": kind, "units": 200} for kind in ("supervised_gcs", "gcs2")}
    distributions = {}
    for name in ("wine", "breast_cancer", "digits"):
        frame = getattr(datasets, f"load_{name}")(as_frame=True).frame
        distributions[name] = {"kind": "file", "path": frame, "label": "target", "holdout": 0.3}
        distributions[name]["scale"] = "none" if name == "digits" else "standard"
    report("Supervised", distributions, models, ["accuracy"])


def clusters(folder):
    print("\nSeeds of 40 that find the number of clusters")
    for name, units, count in (("Hepta", 100, 7), ("Chainlink", 200, 2), ("Chainlink", 400, 2)):
        for kind in ("gcs1", "gcs2", "gng"):
            path = folder / "esom" / f"{name}.lrn"
            nets = (somsim.fit(path, kind, seed, units=units) for seed in range(40))
            print(name, units, kind, sum(net.clusters().max() + 1 == count for net in nets))


if __name__ == "__main__":
    at_rest()
    moving()
    supervised()
    if reference := os.environ.get("SOMSIM_REFERENCE_DATA"):
        clusters(Path(reference))
