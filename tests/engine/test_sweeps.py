import json
import os
import signal
import statistics
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from running import BATCH, ONLINE, PLUGIN, QUIET, WINE, contents, scenario, table, timeless, written

import somsim
from somsim.engine.executors import jobs
from somsim.engine.output import folder
from somsim.plugin import Dataset, Listener, read_table

SWEPT = ONLINE | {
    "topology": {"kind": {"sweep": ["lattice", "hex"]}, "shape": [3, 4]},
    "sigma": [{"sweep": [1, 2.5]}, 0.5],
}


def test_each_combination_gives_the_rows_of_that_scenario_run_alone():
    data = WINE | {"scale": {"sweep": ["range", "standard"]}}
    rows = somsim.run(scenario(SWEPT, data, repeats=2)).rows
    keys = ("scale", "topology.kind", "sigma[0]")
    assert len(rows) == len({(row["seed"], *map(row.get, keys)) for row in rows}) == 16
    for row in timeless(rows)[::3]:
        scale, kind, sigma = map(row.pop, keys)
        model = ONLINE | {"topology": {"kind": kind, "shape": [3, 4]}, "sigma": [sigma, 0.5]}
        alone = somsim.run(scenario(model, WINE | {"scale": scale}, seed=row["seed"]))
        assert timeless(alone.rows) == [row | {"repeat": 0}]


def test_a_swept_column_never_takes_the_place_of_another():
    models = {"a": ONLINE | {"signals": {"sweep": [100, 200]}}, "b": ONLINE}
    rows = somsim.run(scenario(models=models)).rows
    assert [(row["model.signals"], row["signals"]) for row in rows] == [
        (100, 100),
        (200, 200),
        (None, 600),
    ]


@pytest.mark.parametrize("setting", ["sigma={sweep=[[2,1],3]}", "sigma.sweep=[[2,1],3]"])
def test_set_makes_a_sweep(cli, setting):
    given = written(scenario(ONLINE | {"sigma": [1, 1]}))
    ended = cli("run", given, "--set", f"models.m.{setting}", "--json", "--out", "o", *QUIET)
    assert [row["sigma"] for row in json.loads(ended.out)] == [[2, 1], 3]
    assert [row["sigma"] for row in table("o/results.csv")] == ["[2, 1]", "3"]


def test_the_saved_scenario_gives_the_same_rows_from_another_folder(monkeypatch):
    Path("data").mkdir()
    for name, rows in (("a", 60), ("b", 90)):
        np.save(f"data/{name}.npy", np.random.default_rng(rows).random((rows, 2)))
    data = {"kind": "file", "path": {"sweep": ["a.npy", "b.npy"]}}
    somsim.run(written(scenario(SWEPT, data, seed=None), "data/s.toml"), "first")
    monkeypatch.chdir("first")
    somsim.run("scenario.toml", "../second")
    assert contents(".") == contents("../second")


def test_the_summary_ranks_the_means_of_the_first_metric(cli):
    model = BATCH | {"sigma": [2, {"sweep": [1.5, 0.2, 0.8]}]}
    given = scenario(model, repeats=3, metrics=["explained_variance", "dead_units"])
    ended = cli("run", written(given), "--out", "o", *QUIET)
    summary, rows = table("o/summary.csv"), table("o/results.csv")
    assert [(line["rank"], line["sigma[1]"]) for line in summary] == [
        ("1", "0.2"),
        ("2", "0.8"),
        ("3", "1.5"),
    ]
    best = [float(row["explained_variance"]) for row in rows if row["sigma[1]"] == "0.2"]
    assert float(summary[0]["explained_variance"]) == pytest.approx(statistics.mean(best))
    assert float(summary[0]["explained_variance_sd"]) == pytest.approx(statistics.stdev(best))
    shown = [line.split()[:3] for line in ended.out.splitlines() if line[:1].isdigit()]
    assert shown == [["1", "m", "0.2"], ["2", "m", "0.8"], ["3", "m", "1.5"]]


def test_models_are_ranked_only_against_those_on_the_same_signals():
    data = WINE | {"scale": {"sweep": ["none", "range"]}}
    ranking = somsim.run(scenario(distribution=data, models={"a": ONLINE, "b": BATCH})).ranking
    assert [(line["scale"], line["rank"]) for line in ranking] == [
        ("none", 1),
        ("none", 2),
        ("range", 1),
        ("range", 2),
    ]


@pytest.mark.parametrize(
    ("model", "data", "cause"),
    [
        ({"kind": "shifted", "shift": {"sweep": [13, 1]}}, WINE, "unlucky"),
        ({"kind": "lbg", "units": {"sweep": [500, 4]}}, WINE, "178"),
        (BATCH, WINE | {"path": {"sweep": ["absent.npy", WINE["path"]]}}, "absent.npy"),
    ],
)
def test_a_failed_run_is_recorded_and_costs_no_other(cli, model, data, cause):
    Path("p.py").write_text(PLUGIN)
    ended = cli("run", written(scenario(model, data)), "--out", "o", "--plugin", "p.py", *QUIET)
    failed, sound = table("o/results.csv")
    assert ended.status == 1 and cause in ended.err and "Traceback" not in ended.err
    assert cause in failed["error"] and failed["quantization_error"] == failed["network"] == ""
    assert sound["error"] == "" and somsim.load(Path("o", sound["network"]))
    assert [line["rank"] for line in table("o/summary.csv")] == ["1", ""]


@pytest.mark.parametrize(
    ("sigma", "message"),
    [
        ({"sweep": []}, "models.m.sigma: the sweep must be a list"),
        ({"sweep": "1, 2"}, "models.m.sigma: the sweep must be a list"),
        ({"sweep": [1, -2]}, "at least 0, not -2"),
        ({"sweep": [1, 1]}, "a value twice"),
        ({"sweep": [1], "step": 2}, "alone in its table"),
        ({"sweep": [{"sweep": [1]}]}, "another sweep"),
    ],
)
def test_a_mistaken_sweep_is_refused_before_any_run(cli, sigma, message):
    ended = cli("run", written(scenario(ONLINE | {"sigma": sigma})))
    assert ended.status == 2 and message in ended.err and not Path("results").exists()


def test_a_sweep_past_the_limit_is_refused_without_being_made():
    huge = {key: {"sweep": range(1, 10_001)} for key in ("sigma", "signals", "rate")}
    with pytest.raises(somsim.SomsimError, match=r"1,000,000,000,000 runs .* limit of 100,000"):
        somsim.run(scenario(ONLINE | huge))


def test_the_data_is_read_once_for_all_models_and_repeats():
    reads = []

    class Counted(Dataset):
        kind = "counted"

        def read(self):
            reads.append(1)
            return read_table(np.random.default_rng(0).random((50, 2)))

    assert len(somsim.run(scenario(SWEPT, Counted(), repeats=2), "o").rows) == 8
    assert len(reads) == 1


def test_networks_that_are_not_held_in_memory_come_from_their_files(monkeypatch):
    held = somsim.run(scenario(SWEPT))
    monkeypatch.setattr(folder, "_HELD_BYTES", 0)
    saved = somsim.run(scenario(SWEPT), "o")
    assert all(isinstance(outcome.kept, Path) for outcome in saved.outcomes)
    for one, other in zip(held.networks, saved.networks, strict=True):
        assert np.array_equal(one.weights, other.weights)


@pytest.mark.parametrize(("jobs", "repeats", "each"), [(None, 6, 1), (2, 6, 3), (None, 1, 6)])
def test_runs_side_by_side_share_the_threads(jobs, repeats, each):
    class Counting(Listener):
        def progressed(self, run, training):
            seen.add((training.source.rows.threads, training.source.test().threads))

    seen = set()
    given = scenario(distributions={"d": WINE | {"holdout": 0.2}}, repeats=repeats)
    somsim.run(given, jobs=jobs, threads=6, listeners=[Counting()])
    assert seen == {(each, each)}


@pytest.mark.parametrize(
    ("cores_in_use", "waiting", "worth"), [(1.1, 100, True), (1.9, 100, False), (1.1, 5, False)]
)
def test_a_helper_starts_for_much_work_that_leaves_cores_idle(
    monkeypatch, cores_in_use, waiting, worth
):
    monkeypatch.setattr(jobs, "thread_count", lambda: 2)
    working = jobs.Jobs(None, 2, threading.Event(), helpers=True)
    working._waiting.extend(range(waiting))
    working._latest.extend(jobs._Timing(0.2, cores_in_use * t, t) for t in range(3))
    assert working._worth_a_helper(1) == worth


def test_a_stop_does_not_wait_for_a_helpers_run(monkeypatch):
    class Stopping(Listener):
        def finished(self, outcome):
            while not Path("stuck").exists():
                time.sleep(0.01)
            signal.raise_signal(signal.SIGINT)

    stuck = f"if os.getpid() != {os.getpid()}: open('stuck', 'w'); __import__('time').sleep(600)"
    Path("p.py").write_text(
        PLUGIN.replace("self.passes += 1", f"self.passes += 1\n        {stuck}")
    )
    monkeypatch.setattr(jobs.Jobs, "_worth_a_helper", lambda *_: True)
    with pytest.raises(KeyboardInterrupt):
        given = scenario("shifted", repeats=4)
        somsim.run(given, "o", jobs=2, plugins=["p.py"], listeners=[Stopping()])
    assert len(table("o/results.csv")) == 1


def test_a_helper_process_gives_the_same_files_and_failures(monkeypatch):
    class Patient(Listener):
        """Holds up this process, so that the helper gets runs however slowly it starts."""

        def finished(self, outcome):
            if threading.current_thread() is threading.main_thread():
                assert last.wait(120)
            elif outcome.run.number == 3:
                last.set()

    last = threading.Event()
    Path("p.py").write_text(PLUGIN)
    given = scenario({"kind": "shifted", "shift": {"sweep": [0, 1, 13, 3]}}, WINE)
    with pytest.warns(RuntimeWarning, match="unlucky"):
        somsim.run(given, "alone", jobs=1, plugins=["p.py"])
        monkeypatch.setattr(jobs.Jobs, "_worth_a_helper", lambda *_: True)
        somsim.run(given, "helped", jobs=2, plugins=["p.py"], listeners=[Patient()])
    (files, rows), (helped_files, helped_rows) = contents("alone"), contents("helped")
    assert rows == helped_rows and files.keys() == helped_files.keys()
    differing = {Path(name).name for name in files if files[name] != helped_files[name]}
    assert differing == {"process.txt"}
