"""Kill `somsim run` at random moments, resume it each time, and compare with an unbroken run.

    python tests/benchmarks/kills.py [KILLS]

Exits with 1 if any file of any run differs.
"""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from running import QUIET, WINE, contents, table, written

from somsim.kernels.threads import thread_count

SILENT = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
GRID = {"kind": "hex", "shape": [12, 12]}
SCENARIO = {
    "checkpoint_seconds": 0.02,
    "repeats": 3,
    "distributions": {"wine": WINE | {"holdout": 0.2}, "ring": {"kind": "ring"}},
    "models": {
        "online": {"kind": "kfm", "topology": GRID, "signals": {"sweep": [1000, 400_000]}},
        "batch": {"kind": "kfm", "topology": GRID, "mode": "batch", "epochs": 200},
        "gcs": {"kind": "gcs", "units": 60, "interval": 5000},
        "gng": {"kind": "gng", "units": 60, "interval": 5000},
        "lbg": {"kind": "lbg", "units": 64},
        "splitting": {"kind": "splitting"},
    },
}


def command(scenario, out):
    return [sys.executable, "-m", "somsim", "run", scenario, "--out", out, "--resume", *QUIET]


def state(out):
    """Return a summary of the folder, which changes whenever the process writes to it."""
    journal = out / "journal.jsonl"
    return journal.stat().st_size if journal.exists() else 0


def main(kills, folder):
    # First, so that the kernels are compiled, and the kills can be spread over the work.
    unbroken, out = folder / "unbroken", folder / "killed"
    subprocess.run(command(written(SCENARIO, folder / "s.toml"), unbroken), check=True, **SILENT)
    scenario = unbroken / "scenario.toml"
    work = sum(float(row["seconds"]) for row in table(unbroken / "results.csv")) / thread_count()
    for kill in range(1, kills + 1):
        before = state(out)
        with subprocess.Popen(command(scenario, out), **SILENT) as process:
            # Most of a short life would be Python starting, so the clock starts with the work.
            while state(out) == before and process.poll() is None:
                time.sleep(0.002)
            time.sleep(random.uniform(0, 0.4 + work / kills / 2))
            assert process.poll() is None, "it ended before the kill: give the scenario more work"
            process.kill()
        saved = (len(list(out.rglob(name))) for name in ("network.npz", "checkpoint.npz"))
        print("kill {}: {} networks, {} checkpoints".format(kill, *saved), flush=True)
    subprocess.run(command(scenario, out), check=True, **SILENT)
    same = contents(out) == contents(unbroken)
    runs, files = len(table(out / "results.csv")), len(contents(out)[0])
    print(f"{files} files of {runs} runs are {'identical' if same else 'DIFFERENT'}")
    return same


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(int(sys.argv[1]) if sys.argv[1:] else 20, Path(scratch)))
