"""Winner search.

`somsim.winners` beside faiss's exact search. The units are drawn from the data, or are a trained
map. Quality is the share of rows, in per cent, whose winner is not the one that brute force finds
in float64; it is checked on 2,000 rows.
"""

from functools import partial

import numpy as np
from harness import Case
from workloads import clusters, digits, image_blocks, sample, size_of, skewed, structureless

import somsim


def faiss_winners(signals, weights):
    import faiss

    # faiss is far slower from 10,000 units on, so it gets them in slices.
    slices = np.array_split(weights, -(-len(weights) // 9999))
    errors, winners = faiss.knn(signals, slices[0], 1)
    first = len(slices[0])
    for some in slices[1:]:
        more_errors, more_winners = faiss.knn(signals, some, 1)
        np.copyto(winners, more_winners + first, where=more_errors < errors)
        errors, first = np.minimum(errors, more_errors), first + len(some)
    return winners[:, 0]


def wrong(signals, weights, winners):
    from scipy.spatial.distance import cdist

    some = slice(None, None, max(1, len(signals) // 2000))
    errors = cdist(signals[some], weights, "sqeuclidean")
    return 100 * np.mean(errors[np.arange(len(errors)), winners[some]] > errors.min(axis=1))


def search(name, signals, weights, target):
    return Case(
        f"{name} {size_of(signals)}, {len(weights):,} units",
        partial(somsim.winners, signals, weights),
        {"faiss": partial(faiss_winners, signals, weights)},
        target,
        quality=partial(wrong, signals, weights),
        operations=2 * signals.size * len(weights),
    )


def trained(signals, side):
    topology = {"kind": "lattice", "shape": [side, side]}
    return somsim.fit(
        signals, seed=0, topology=topology, epochs=10, sigma=[side / 2, 1]
    ).weights.astype(np.float32)


def cases():
    for make, rows, dim, units, target in [
        (clusters, 1_000_000, 2, 1024, 5),
        (clusters, 200_000, 16, 1024, 2),
        (clusters, 20_000, 784, 400, 2),
        (skewed, 150_001, 11, 777, 2),
        (structureless, 200_000, 4, 1024, 0.9),
        (structureless, 200_000, 8, 1024, 0.9),
        (structureless, 100_000, 16, 1024, 0.9),
        (structureless, 50_000, 64, 1024, 0.9),
        (structureless, 20_000, 784, 400, 0.9),
    ]:
        signals = make(rows, dim)
        yield search(make.__name__, signals, sample(signals, units), target)
    yield search("image blocks", image_blocks(), trained(image_blocks(), 32), 2)
    yield search("digits", digits(), trained(digits(), 20), 2)
