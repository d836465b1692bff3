"""What the dashboard, the report and the pictures cost: python tests/benchmarks/views.py [PART]"""

import os
import pty
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np

import somsim
from somsim.network.grids import hex_layout
from somsim.signals.scaling import Scaling

SCENARIOS = Path(__file__).parents[2] / "scenarios"
TEN_SECONDS = """
seed = 1
[distributions.square]
kind = "uniform"
[models.KFM]
kind = "kfm"
topology = { kind = "lattice", shape = [20, 20] }
signals = 24_000_000
[models.GCS]
kind = "gcs"
units = 400
signals = 24_000_000
"""


def on_a_terminal(folder, *arguments):
    """Return the seconds that `somsim ARGUMENTS` takes in a window of 160 x 48."""
    ours, theirs = pty.openpty()
    window = os.environ | {"COLUMNS": "160", "LINES": "48", "TERM": "xterm-256color"}
    command, began = [sys.executable, "-m", "somsim", *arguments], time.perf_counter()
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=window, cwd=folder) as process:
        os.close(theirs)
        with suppress(OSError):
            while os.read(ours, 2**16):
                pass
    os.close(ours)
    assert process.returncode == 0
    return time.perf_counter() - began


def with_and_without(folder, flag, repeats, *arguments):
    times = [
        [on_a_terminal(folder, *arguments, *more) for more in ([], [flag])] for _ in range(repeats)
    ]
    usual, without = np.min(times, axis=0)
    print(f"{Path(arguments[1]).name}: {usual:.2f} s, with {flag} {without:.2f} s")


def dashboard(folder):
    (folder / "long.toml").write_text(TEN_SECONDS)
    with_and_without(folder, "--no-dashboard", 3, "run", "long.toml", "--no-report")


def report(folder):
    with_and_without(folder, "--no-report", 4, "fit", SCENARIOS / "wine.csv", "--no-dashboard")
    for name in ("wine", "fritzke"):
        results = somsim.run(SCENARIOS / f"{name}.toml", out=folder / name)
        seconds = timed(results.report, path := folder / f"{name}.html")
        print(f"{name}.toml: {seconds:.2f} s for {path.stat().st_size / 1e3:.0f} kB")


def pictures(folder):
    rng = np.random.default_rng(0)
    cases = {
        "300 x 300 hexagons": ((300, 300), 3, 10_000),
        "1,000 columns": ((20, 20), 1000, 10_000),
        "1,000,000 rows": ((20, 20), 10, 1_000_000),
    }
    for name, (shape, dim, count) in cases.items():
        layout, rows = hex_layout(shape, (False, False)), rng.random((count, dim))
        weights = layout.positions @ rng.random((2, dim)) / sum(shape)
        net = somsim.Network(weights, layout, Scaling.none(dim))

        def draw(kind, net=net, rows=rows):
            net.picture(kind, rows).save(folder / "picture.png")

        draw("hits")
        kinds = ("net", "umatrix", "hits", "planes")
        print(f"{name}:", ", ".join(f"{kind} {timed(draw, kind):.2f} s" for kind in kinds))


def timed(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


if __name__ == "__main__":
    for part in sys.argv[1:] or ("dashboard", "report", "pictures"):
        with tempfile.TemporaryDirectory() as scratch:
            globals()[part](Path(scratch))
