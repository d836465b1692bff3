"""Growing networks.

`somsim.fit` grows a network from nothing, in two dimensions and on one core. minigng, a Growing
Neural Gas, gets the same constants and the same number of signals; it stands in as the peer of
GCS too. Quality is the mean squared distance to the winner. The last cases show how the cost of a
signal changes with the size, on a generated uniform square.
"""

from functools import partial

import numpy as np
from harness import Case
from workloads import clusters, squared_error

import somsim


def ours(signals, kind, units, interval):
    options = {"units": units, "interval": interval, "signals": len(signals)}
    return somsim.fit(signals, kind, seed=0, threads=1, **options).weights


def with_minigng(signals, units, interval):
    from minigng import MiniGNG

    np.random.seed(0)
    rates = {"eps_b": 0.06, "eps_n": 0.002, "d": 1 - min(0.0005, 0.05 / units)}
    gas = MiniGNG(sigma=interval, max_units=units, **rates).partial_fit(signals)
    return np.array([unit.prototype for unit in gas.units])


def on_a_square(kind, units):
    model = {"kind": kind, "units": units, "signals": 100 * units}
    scenario = {"seed": 0, "metrics": [], "history": {"points": 0}, "models": {kind: model}}
    somsim.run(scenario | {"distributions": {"square": {"kind": "uniform"}}}, threads=1)


def cases():
    # Each network has its size after half of the signals.
    for units, interval in [(100, 100), (1000, 20)]:
        signals = clusters(2 * units * interval, 2)
        for kind in ("gng", "gcs2"):
            yield Case(
                f"{kind}, {units:,} units, {len(signals):,} signals",
                partial(ours, signals, kind, units, interval),
                {"minigng": partial(with_minigng, signals, units, interval)},
                100,
                quality=partial(squared_error, signals),
                per=("signal", len(signals)),
            )
    for kind in ("gng", "gcs2"):
        yield Case(
            f"{kind} up to 100,000 units",
            partial(on_a_square, kind, 100_000),
            {"up to 1,000": partial(on_a_square, kind, 1000)},
            limit=5,
            per=("signal", 100 * 100_000),
            peer_counts={"up to 1,000": 100 * 1000},
        )
