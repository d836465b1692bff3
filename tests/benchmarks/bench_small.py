"""Small jobs.

What a call costs where there is next to nothing to compute. The rows are 150 x 4 clusters.
"""

from functools import cache, partial

from harness import Case
from workloads import clusters, squared_error

import somsim

SIGNALS = clusters(150, 4).astype(float)


def ours(side, count):
    topology = {"kind": "lattice", "shape": [side, side]}
    ends = {"sigma": [1, 1 / 3], "rate": [0.5, 0.5 / 3]}  # those of MiniSom's defaults
    return somsim.fit(SIGNALS, topology=topology, signals=count, init="sample", seed=0, **ends)


def with_minisom(side, count):
    from minisom import MiniSom

    som = MiniSom(side, side, 4, random_seed=0)
    som.random_weights_init(SIGNALS)
    som.train(SIGNALS, count, random_order=True)
    return som


def error(trained):
    weights = trained.weights if hasattr(trained, "weights") else trained.get_weights()
    return squared_error(SIGNALS, weights)


def cases():
    for count in (100, 1000):
        yield Case(
            f"3 x 3 map, {count:,} signals",
            partial(ours, 3, count),
            {"MiniSom": partial(with_minisom, 3, count)},
            quality=error,
        )
    net, som = ours(20, 1000), cache(partial(with_minisom, 20, 1000))
    yield Case(
        "the winner of one row, 20 x 20",
        lambda: [net.winners(row[None]) for row in SIGNALS],
        {"MiniSom": lambda: [som().winner(row) for row in SIGNALS]},
        per=("row", len(SIGNALS)),
    )
