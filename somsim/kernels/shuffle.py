"""Random orders, several times quicker than numpy's, which a small map would wait for."""

import numpy as np

from somsim.arrays import Array
from somsim.kernels.jit import kernel


def permutations(rng: np.random.Generator, count: int, size: int) -> Array:
    """Return (count, size) integers, each row a random order of 0 to size - 1."""
    draws = rng.random((count, size))
    orders = draws.view(np.int64)
    _fisher_yates(draws, orders)
    return orders


@kernel(allocates=False)
def _fisher_yates(draws: Array, orders: Array) -> None:
    """Step i reads draw i and writes no later place, so both arrays can be the same memory."""
    for row in range(len(orders)):
        for i in range(orders.shape[1]):
            j = int(draws[row, i] * (i + 1))
            orders[row, i] = orders[row, j]
            orders[row, j] = i
