"""What each metric costs: python tests/benchmarks/metrics.py"""

import timeit
from functools import partial

import numpy as np

import somsim

# Rows, columns, the map's shape, and the share of gaps.
CASES = [
    (150, 4, [4, 4], 0),
    (100_000, 10, [32, 32], 0),
    (100_000, 10, [32, 32], 0.1),
    (10_000, 784, [16, 16], 0),
    (20_000, 3, [128, 128], 0),
]
METRICS = [
    *("quantization_error", "topographic_error", "topographic_function", "distortion"),
    *("channel_distortion", "error_after_loss", "combined_error", "global_order"),
    *("topographic_product", "trustworthiness", "kruskal_shepard_error"),
]


def milliseconds(work, repeats):
    return f"{1000 * min(timeit.repeat(work, number=1, repeat=repeats)):,.1f}"


def column(count, dim, shape, gaps):
    rng = np.random.default_rng(0)
    rows = rng.random((count, dim), np.float32)
    topology = {"kind": "lattice", "shape": shape}
    net = somsim.fit(rows, topology=topology, epochs=5, seed=1)
    rows[rng.random(rows.shape) < gaps] = np.nan
    search = milliseconds(partial(net.winners, rows), 3)
    repeats = 2 if count < 1000 else 1  # The first case also loads the kernels.
    return [search, *(milliseconds(partial(net.measure, m, rows), repeats) for m in METRICS)]


if __name__ == "__main__":
    columns = [column(*case) for case in CASES]
    print("|", *(f"| {case}" for case in CASES), "|")
    for name, *cells in zip(["winners", *METRICS], *columns, strict=True):
        print(f"| `{name}` | {' | '.join(cells)} |")
