"""Time and peak memory of `somsim fit` and `somsim apply` on large files.

    python tests/benchmarks/large_data.py make FILE ROWS COLUMNS    .csv, .parquet, .npy or a folder
    python tests/benchmarks/large_data.py run FILE [--cap MB] [OPTIONS OF FIT]

`run` also times polars' own read of a CSV file. With `--cap`, the system refuses each command
more memory than that (Linux).
"""

import argparse
import csv
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

STEP = 100_000


def make(path, rows, columns):
    """Write 20 Gaussian clusters, without ever holding them all."""
    import numpy as np
    import polars as pl

    rng = np.random.default_rng(0)
    centres = rng.random((20, columns), np.float32)

    def parts():
        for start in range(0, rows, STEP):
            count = min(STEP, rows - start)
            noise = rng.standard_normal((count, columns), np.float32)
            yield centres[rng.integers(20, size=count)] + 0.05 * noise

    if not path.suffix:
        path.mkdir()
        for number, part in enumerate(parts()):
            pl.DataFrame(part).write_parquet(path / f"{number:06}.parquet")
        return
    if path.suffix == ".parquet":
        with tempfile.TemporaryDirectory() as folder:
            make(Path(folder, "parts"), rows, columns)
            pl.scan_parquet(Path(folder, "parts")).sink_parquet(path)
        return
    with path.open("wb") as file:
        if path.suffix == ".npy":
            header = {"descr": "<f4", "fortran_order": False, "shape": (rows, columns)}
            np.lib.format.write_array_header_1_0(file, header)
        for number, part in enumerate(parts()):
            if path.suffix == ".npy":
                file.write(part.data)
            else:
                pl.DataFrame(part).write_csv(file, include_header=not number, float_precision=6)


def measure(name, arguments, cap):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (cap * 10**6,) * 2)

    began = time.perf_counter()
    with tempfile.TemporaryFile("w+") as said:
        command = [Path(sys.executable).with_name("somsim"), name, *arguments]
        child = subprocess.Popen(command, stdout=said, stderr=said, preexec_fn=cap and limit)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            said.seek(0)
            sys.exit(said.read() or f"{name} ended with status {status}")
    seconds, peak = time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e6
    print(f"{name}: {seconds:.2f} s, peak {peak:.0f} MB", flush=True)


def run(path, cap, options):
    size = sum(file.stat().st_size for file in (path.iterdir() if path.is_dir() else [path]))
    print(f"{path.name}: {size / 1e6:.0f} MB")
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "out"
        measure("fit", [path, "--out", out, "--seed", "1", *options], cap)
        [row] = csv.DictReader((out / "results.csv").read_text().splitlines())
        print(f"  of which training {row['units']} units: {float(row['seconds']):.2f} s")
        measure("apply", [out / row["network"], path, "--out", out / "applied.csv"], cap)
    if path.suffix == ".csv" and not cap:
        import polars as pl

        began = time.perf_counter()
        pl.read_csv(path)
        print(f"polars.read_csv: {time.perf_counter() - began:.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("action", choices=["make", "run"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--cap", type=int)
    given, rest = parser.parse_known_args()
    if given.action == "make":
        make(given.path, *map(int, rest))
    else:
        run(given.path, given.cap, rest)
