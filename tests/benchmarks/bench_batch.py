"""Batch Kohonen map.

Ten epochs of `somsim.fit`, with a Gaussian whose sigma falls from half the side to 1. All start
from the same rows of the data. The peers are fastersom, and a batch map made of faiss's search,
a sparse product for the sums, and numpy's matrix product along each axis for the smoothing.
Quality is the mean squared distance to the winner.
"""

from functools import partial

import numpy as np
from bench_search import faiss_winners
from harness import Case
from workloads import clusters, digits, image_blocks, sample, size_of, squared_error

import somsim

EPOCHS = 10


def ours(signals, start, side, **topology):
    topology = {"kind": "lattice", "shape": [side, side]} | topology
    return somsim.fit(
        signals, topology=topology, init=start, epochs=EPOCHS, sigma=[side / 2, 1], seed=0
    ).weights


def with_fastersom(signals, start, side):
    from fastersom import SOM

    # Its sigma would reach the last value one epoch after the last.
    last = (side / 2) ** (-1 / (EPOCHS - 1))
    size = max(256, 2**19 // side**2)
    return (
        SOM(side, side, EPOCHS, side / 2, last, start, device="cpu", batch_size=size)
        .fit(signals)
        .weights_
    )


def with_faiss(signals, weights, side):
    from scipy.sparse import csc_array
    from threadpoolctl import threadpool_limits

    rows, steps = len(signals), np.arange(side, dtype=np.float32)
    ones, columns = np.ones(rows, np.float32), np.arange(rows + 1)
    # Spinning threads of numpy's BLAS would take cores from those of faiss.
    with threadpool_limits({"libscipy_openblas": 1}):
        for sigma in np.geomspace(side / 2, 1, EPOCHS).tolist():
            winners = faiss_winners(signals, weights)
            sums = csc_array((ones, winners, columns), (side**2, rows)) @ signals
            both = np.c_[sums, np.bincount(winners, minlength=side**2).astype(np.float32)]
            strength = np.exp(-0.5 * ((steps[:, None] - steps) / sigma) ** 2)
            strength[strength < 1e-15] = 0  # denormal numbers are slow
            both = strength @ (strength @ both.reshape(side, -1)).reshape(side, side, -1)
            pull, mass = np.hsplit(both.reshape(side**2, -1), [-1])
            weights = np.divide(pull, mass, out=weights.copy(), where=mass > 0)
    return weights


def batch(name, signals, side):
    job = signals, sample(signals, side**2), side
    peers = {"faiss + numpy": partial(with_faiss, *job)}
    # fastersom takes minutes on the largest map, and is several times slower than faiss there.
    if side < 100:
        peers["fastersom"] = partial(with_fastersom, *job)
    return Case(
        f"{name} {size_of(signals)} on {side} x {side}",
        partial(ours, *job),
        peers,
        target=3,
        quality=partial(squared_error, signals),
        operations=2 * signals.size * side**2 * EPOCHS,
        per=("epoch", EPOCHS),
    )


def cases():
    for rows, dim, side in [
        (200_000, 3, 32),
        (100_000, 32, 32),
        (20_000, 784, 20),
        (100_000, 16, 100),
    ]:
        yield batch("clusters", clusters(rows, dim), side)
    yield batch("image blocks", image_blocks(), 32)
    yield batch("digits", digits(), 20)
