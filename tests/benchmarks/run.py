"""Run the benchmarks beside the peers, and print their tables in Markdown."""

import argparse
import importlib
import os
import platform
import re
import sys
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from harness import HEADINGS, cells, perform

from somsim.kernels.threads import thread_count
from somsim.kernels.vectors import LANES

HERE = Path(__file__).parent
GROUPS = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))
PAGE = HERE.parents[1] / "docs" / "performance.md"
START, END = "<!-- measured -->\n", "<!-- end of measured -->\n"
PACKAGES = "somsim numba numpy faiss-cpu fastersom sparse-som minisom scikit-learn bkmeans minigng"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
    parser.add_argument("-k", default="", metavar="TEXT", help="only cases whose name has this")
    parser.add_argument("--patience", type=float, default=2, help="seconds to repeat each for")
    parser.add_argument("--write", action="store_true", help="put the tables in " + PAGE.name)
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - set(GROUPS):
        parser.error(f"no group {unknown.pop()!r}; choose from {', '.join(GROUPS)}")
    if arguments.write and (arguments.groups or arguments.k):
        parser.error("--write takes every case")
    if LANES == 16 and os.environ.get("OPENBLAS_CORETYPE") != "SkylakeX":
        # Or the peers may go without AVX-512. OpenBLAS reads this when it is loaded, so start anew.
        os.execve(sys.executable, sys.orig_argv, os.environ | {"OPENBLAS_CORETYPE": "SkylakeX"})

    lines = []
    for line in report(arguments.groups or GROUPS, arguments.k, arguments.patience):
        print(line, flush=True)
        lines.append(line + "\n")
    if arguments.write:
        page = PAGE.read_text("utf-8")
        before, after = page[: page.index(START)], page[page.index(END) :]
        PAGE.write_text("".join([before, START, *lines, after]), "utf-8")


def report(groups, wanted, patience):
    outcomes, missing = [], set()
    yield machine()
    for name in groups:
        group = importlib.import_module(f"bench_{name}")
        title, _, introduction = group.__doc__.strip().partition("\n")
        yield f"\n### {title.rstrip('.')}\n{introduction}\n"
        yield row(HEADINGS)
        yield row(["---"] + ["--:"] * (len(HEADINGS) - 1))
        for case in group.cases():
            if wanted in case.name:
                outcome, absent = perform(case, patience)
                missing.update(absent)
                outcomes.append((f"{title.rstrip('.')}: {case.name}", outcome))
                yield row(cells(outcome))
    for heading, bar in (
        ("Where a peer wins", lambda case: 0 if case.limit else 1),
        ("Short of the target", lambda case: 1 / case.limit if case.limit else case.target or 0),
    ):
        yield f"\n### {heading}\n"
        behind = [(name, o) for name, o in outcomes if o.ratio < bar(o.case)]
        yield from [f"- {name}: {o.standing} {o.best_peer}" for name, o in behind] or ["Nowhere."]
    if missing:
        yield f"\nNot installed, so not compared: {', '.join(sorted(missing))}."


def row(texts):
    return f"| {' | '.join(texts)} |"


def machine():
    processor, versions = platform.processor(), [f"Python {platform.python_version()}"]
    with suppress(OSError, IndexError):
        processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    for package in PACKAGES.split():
        with suppress(PackageNotFoundError):
            versions.append(f"{package} {version(package)}")
    return (
        f"{processor}, {thread_count()} cores, {LANES * 32}-bit vectors, {sys.platform}."
        f"\n{', '.join(versions)}."
    )


if __name__ == "__main__":
    main()
