"""Small scenarios, and ways to stop them and to compare what they leave."""

import csv
import logging
import signal
from pathlib import Path

import tomli_w

from somsim.plugin import Listener
from somsim.plugin.registry import installed

WINE = {
    "kind": "file",
    "path": str(Path(__file__).parents[1] / "scenarios" / "wine.csv"),
    "label": "cultivar",
}
GRID = {"kind": "lattice", "shape": [3, 4]}
ONLINE = {"kind": "kfm", "topology": GRID, "signals": 600}
BATCH = {"kind": "kfm", "topology": GRID, "mode": "batch", "epochs": 6, "init": "sample"}
QUIET = ("--no-report", "--no-dashboard")

# Its units go to the mean plus `shift`. It fails where `shift` is 13.
PLUGIN = """
import os

from somsim.plugin import BatchLearner, Model, Pass, hookimpl


class Shifted(Model):
    kind = "shifted"
    shift: float = 0

    def build(self, setup):
        return Learning(self, setup)


class Learning(BatchLearner):
    length = 3

    def __init__(self, options, setup):
        self.options, self.weights, self.passes = options, setup.sample(2), 0

    def ask(self):
        return Pass(self.weights) if self.passes < self.length else None

    def learn(self, sums):
        assert self.options.shift != 13, "unlucky"
        self.weights = sums.means(self.weights) + self.options.shift
        self.passes += 1

    def outputs(self):
        return {"process.txt": str(os.getpid())}


@hookimpl
def register_models():
    return [Shifted]
"""


def built_ins(role):
    """Return somsim's own plugins of a role, by kind."""
    offers = installed().offers(role).items()
    return {kind: o.plugin for kind, found in offers for o in found if o.provider == "somsim"}


def scenario(model=ONLINE, distribution="uniform", **more):
    given = {"seed": 1, "history": {"points": 3}, "test_signals": 200}
    given |= {"distributions": {"d": distribution}, "models": {"m": model}} | more
    return {key: value for key, value in given.items() if value is not None}


def written(given, path="s.toml"):
    Path(path).write_text(tomli_w.dumps(given), "utf-8")
    return path


def timeless(rows):
    return [{k: v for k, v in row.items() if k not in ("seconds", "network")} for row in rows]


def table(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def contents(folder):
    """Return the bytes of the files of all runs, and the results apart from their times."""
    paths = [path for path in Path(folder, "runs").rglob("*") if path.is_file()]
    files = {str(path.relative_to(folder)): path.read_bytes() for path in paths}
    return files, timeless(table(Path(folder, "results.csv")))


class Interrupter(Listener):
    """Sends this process a signal when it has heard of so many chunks."""

    def __init__(self, after, number=signal.SIGINT):
        self.left, self.number, self.steps = after, number, []

    def progressed(self, run, training):
        self.steps.append((run.number, training.step))
        self.left -= 1
        if self.left == 0:
            signal.raise_signal(self.number)


def loopback_cluster(workers=2):
    """Return a scheduler with one-thread worker processes, all on loopback and without pages."""
    from distributed import LocalCluster

    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # where its health check listens
        memory_limit=0,
        silence_logs=logging.CRITICAL,
    )
