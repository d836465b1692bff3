"""Variants, beside the plain case.

Unless a case says otherwise it is a flat 32 x 32 lattice on 100,000 x 32 clusters in float32,
trained for ten epochs or on 20,000 signals.
"""

from functools import partial

import numpy as np
from harness import Case
from workloads import clusters, sample, structureless

import somsim
from somsim.plugin import Metric, Trial

MODES = {"batch": {"epochs": 10}, "online": {"signals": 20_000}}
LATTICE = {"kind": "lattice", "shape": [32, 32]}


def training(signals, mode="batch", threads=None, **topology):
    options = MODES[mode] | {"topology": LATTICE | topology, "init": "sample"}
    return partial(somsim.fit, signals, seed=0, threads=threads, **options)


def scoring(net, signals):
    """Measure both errors from one trial, as `somsim run` and `somsim score` do."""
    metrics = [Metric.parse(kind) for kind in ("quantization_error", "topographic_error")]
    trial = Trial(net, net.rows(net.read(signals)), metrics)
    return [metric.measure(trial) for metric in metrics]


def cases():
    signals = clusters(100_000, 32)
    gaps = np.where(np.random.default_rng(0).random(signals.shape) < 0.2, np.nan, signals)
    for mode in MODES:
        plain = {"lattice": training(signals, mode)}
        yield Case(f"{mode}, hex", training(signals, mode, kind="hex"), plain, limit=1.5)
        yield Case(f"{mode}, torus", training(signals, mode, kind="torus"), plain, limit=1.5)
        complete = {"no gaps": plain["lattice"]}
        yield Case(f"{mode}, a fifth gaps", training(gaps, mode), complete, limit=3)
    plain = {"float32": training(signals)}
    for name, form in [
        ("float64", signals.astype(np.float64)),
        ("int16", (1000 * signals).astype(np.int16)),
        ("column-major", np.asfortranarray(signals)),
    ]:
        yield Case(f"batch, {name}", training(form), plain, limit=1.5)
    yield Case(
        "batch, two threads",
        training(signals, threads=2),
        {"one": training(signals, threads=1)},
        1.7,
    )

    noise = structureless(100_000, 32)
    weights = sample(noise, 1024)
    one, two = (partial(somsim.winners, noise, weights, threads) for threads in (1, 2))
    yield Case("search of structureless rows, two threads", two, {"one": one}, 1.7)
    yield Case(
        "quantization and topographic error of them",
        partial(scoring, training(noise)(), noise),
        {"that search": two},
        limit=2,
    )
    large = training(signals, shape=[300, 300])
    yield Case("batch, 300 x 300", large)
    yield Case("both errors, 300 x 300", partial(scoring, large(), signals))
