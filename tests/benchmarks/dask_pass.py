"""A batch pass on two local threads and on two one-thread Dask workers, and what travels.

    python tests/benchmarks/dask_pass.py [ROWS] [clusters|noise]

The rows have 50 float32 columns, and the weights are those of a 32 x 32 map in mid-training.
"""

import statistics
import sys
import time
from pathlib import Path

import numpy as np
import psutil
from distributed import Client

import somsim
from somsim.plugin import Pass, Rows, unit_sums
from somsim.signals.cluster.rows import ClusterArray
from somsim.signals.cluster.workers import Workers

sys.path.insert(0, str(Path(__file__).parents[1]))
from running import loopback_cluster

COLUMNS, SHAPE, PASSES = 50, [32, 32], 3


def table(count, kind):
    """Return 20 Gaussian clusters, or noise, in which the search can skip no unit."""
    rng = np.random.default_rng(0)
    rows = rng.standard_normal((count, COLUMNS), np.float32)
    if kind == "clusters":
        rows *= 0.05
        rows += rng.random((20, COLUMNS), np.float32)[rng.integers(20, size=count)]
    return rows


def timed(rows, request):
    began = time.perf_counter()
    sums = unit_sums(rows, request)
    return time.perf_counter() - began, sums.sums


def loopback_bytes():
    counters = psutil.net_io_counters(pernic=True)
    return next(counters[name].bytes_sent for name in counters if name.startswith("lo"))


def main(count, kind):
    values = table(count, kind)
    topology = {"kind": "lattice", "shape": SHAPE}
    net = somsim.fit(values[:20_000], topology=topology, sigma=[8, 2], epochs=5, seed=1)
    request = Pass(net.weights, errors=False)
    with loopback_cluster() as cluster, Client(cluster) as client:
        spread = ClusterArray.of(values, Workers(client)).rows(None, None, 1)
        ways = {"two threads": Rows(values, threads=2), "two workers": spread}
        expected = timed(Rows(values), request)[1]
        timed(spread, request)
        holders, before = client.who_has(), loopback_bytes()
        seconds = {name: [] for name in ways}
        for _ in range(PASSES):
            for name, rows in ways.items():
                elapsed, sums = timed(rows, request)
                assert np.array_equal(sums, expected)
                seconds[name].append(elapsed)
        traffic = (loopback_bytes() - before) / PASSES
        moved = sum(set(now) != set(holders.get(key, now)) for key, now in client.who_has().items())
        parts = len(spread._parts)
    print(f"{count:,} rows of {kind} in {parts} parts; the median of {PASSES} passes")
    medians = {name: statistics.median(times) for name, times in seconds.items()}
    for name, median in medians.items():
        print(f"{name}: {median:.3f} s, {count / median / 2:,.0f} rows a second on each core")
    print(f"the workers reach {medians['two threads'] / medians['two workers']:.0%} of the threads")
    print(f"traffic: {traffic / 1e6:.1f} MB a pass; parts that moved: {moved}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 4_000_000, (sys.argv[2:] or ["noise"])[0])
