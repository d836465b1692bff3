"""Online Kohonen map.

`somsim.fit` with a Gaussian whose sigma falls from half the side to 1, and a rate that falls from
0.5 to 0.01, both exponentially. All start from the same rows of the data and run on one core.
sparse-som is handed its sparse matrix ready made, and cuts its Gaussian off at three sigma. Quality
is the mean squared distance to the winner.
"""

from functools import partial

import numpy as np
from harness import Case
from workloads import clusters, digits, image_blocks, sample, size_of, squared_error

import somsim


def ours(signals, start, side, count):
    options = {"signals": count, "sigma": [side / 2, 1], "rate": [0.5, 0.01], "init": start}
    topology = {"kind": "lattice", "shape": [side, side]}
    return somsim.fit(signals, topology=topology, seed=0, threads=1, **options).weights


def with_sparse_som(matrix, start, side, count):
    from sparse_som import Som, cooling

    som = Som(side, side, matrix.shape[1])
    som.codebook = start.reshape(side, side, -1).astype(np.float64)
    falling = {"rcool": cooling.EXPONENTIAL, "acool": cooling.EXPONENTIAL}
    som.train(matrix, count, r0=1.5 * side, rN=3, a0=0.5, aN=0.01, std=1 / 3, **falling)
    return np.array(som.codebook)


def online(name, signals, side, count):
    from scipy.sparse import csr_matrix

    job = sample(signals, side**2), side, count
    return Case(
        f"{name} {size_of(signals)} on {side} x {side}",
        partial(ours, signals, *job),
        {"sparse-som": partial(with_sparse_som, csr_matrix(signals), *job)},
        10,
        quality=partial(squared_error, signals),
        per=("signal", count),
    )


def cases():
    yield online("clusters", clusters(100_000, 2), 10, 500_000)
    yield online("clusters", clusters(50_000, 16), 32, 50_000)
    yield online("clusters", clusters(5_000, 784), 20, 10_000)
    yield online("image blocks", image_blocks(), 23, 50_000)
    yield online("digits", digits(), 20, 10_000)
