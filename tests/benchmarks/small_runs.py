"""What a small run costs besides its training: python tests/benchmarks/small_runs.py [RUNS]"""

import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import somsim

WINE = Path(__file__).parents[2] / "scenarios" / "wine.csv"
DISTRIBUTIONS = {
    "square": {"kind": "uniform"},
    "wine": {"kind": "file", "path": WINE, "label": "cultivar"},
}
WAYS = {"bare": (0, False), "history": (20, False), "folder": (20, True)}
"""The points of the history, and whether files are written."""


def scenario(distribution, runs, points):
    model = {"kind": "kfm", "topology": {"kind": "lattice", "shape": [10, 10]}, "signals": 10_000}
    model["sigma"] = [{"sweep": [1 + step / runs for step in range(runs // 2)]}, 0.5]
    tables = {"distributions": {"d": distribution}, "models": {"m": model}}
    return {"seed": 1, "repeats": 2, "history": {"points": points}, **tables}


def milliseconds(distribution, runs, way, jobs):
    """Return the time for each run, in all and in training."""
    points, saving = WAYS[way]
    given = scenario(distribution, runs, points)
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        results = somsim.run(given, folder if saving else None, jobs=jobs)
        seconds = time.perf_counter() - began
    return 1000 * seconds / runs, 1000 * sum(row["seconds"] for row in results.rows) / runs


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 2000
    print(f"{runs} runs of 10,000 signals on 10 x 10 units; milliseconds for each")
    print(f"{'':16}{'training':>10}{'one job':>10}{'all cores':>11}")
    for (name, distribution), way in product(DISTRIBUTIONS.items(), WAYS):
        milliseconds(distribution, 2, way, 1)
        serial, training = milliseconds(distribution, runs, way, 1)
        parallel, _ = milliseconds(distribution, runs, way, None)
        print(f"{name:8}{way:8}{training:10.1f}{serial:10.1f}{parallel:11.1f}")
