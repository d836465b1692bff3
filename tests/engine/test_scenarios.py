import json
from pathlib import Path

import numpy as np
import pytest
import threadpoolctl
from running import BATCH, ONLINE, QUIET, WINE, Interrupter, scenario, table, timeless, written

import somsim
from somsim.engine.loading import load_scenario, parse_setting
from somsim.plugin import Metric, Model, OnlineLearner, Rows


@pytest.mark.parametrize(
    ("given", "parts"),
    [
        (scenario(repeat=2), ["repeat: unknown option", "'repeats'?"]),
        (scenario(ONLINE | {"sigmas": 1}), ["models.m.sigmas", "'sigma'?"]),
        (scenario({"kind": "kmf"}), ["models.m", "'kfm'?"]),
        (scenario({"kind": "kfm", "topology": "taurus"}), ["models.m.topology", "'torus'?"]),
        (scenario({"units": 4}), ["models.m.kind: is required"]),
        (scenario(metrics=["quantisation_error"]), ["metrics[0]", "'quantization_error'?"]),
        (scenario(ONLINE | {"rate": [2, 0.1]}), ["m.rate[0]", "at least 0 and at most 1, not 2"]),
        (scenario(repeats=0), ["repeats", "at least 1 and at most 100,000, not 0"]),
        (scenario(repeats=True), ["repeats", "not True"]),
        (scenario(repeats={"sweep": [1, 2]}), ["repeats", "models and distributions"]),
        (scenario(BATCH | {"rate": 0.1}), ["models.m.rate: does not apply"]),
        (scenario(models=None), ["models: is required"]),
        (scenario(models={"kind": "kfm"}), ["[models.a]"]),
        (scenario({"kind": "lbg", "units": 500}, WINE), ["models.m.units", "178"]),
        (scenario(BATCH, WINE | {"path": "absent.npy"}), ["distributions.d", "absent.npy"]),
        (scenario(BATCH, WINE | {"holdout": 0.001}), ["distributions.d", "holdout"]),
    ],
)
def test_a_mistake_exits_2_with_one_line_that_names_file_key_and_remedy(cli, given, parts):
    status, out, err = cli("run", written(given), "--json")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert all(part in err for part in ["s.toml", *parts]), err
    assert not Path("results").exists()


@pytest.mark.parametrize(
    ("content", "part"),
    [
        (None, "cannot read"),
        (b"[models\n", "line 1"),
        ("seed = 1\ntitle = \u201ca\u201d".encode(), "straight quotes"),
        (b"title = mine\n", "title = mine. Put text in quotes"),
        (b"seed = 1,000\n", "10_000"),
        (rb'title = "C:\data"', "with /"),
        (rb'distributions.d = { kind = "file", path = "my\table.csv" }', "with /"),
    ],
)
def test_an_unreadable_scenario_exits_2(cli, content, part):
    if content:
        Path("s.toml").write_bytes(content)
    status, _, err = cli("run", "s.toml")
    assert status == 2 and "s.toml" in err and part in err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_a_scenario_reads_the_same_however_an_editor_saved_it(encoding, ending):
    text = Path(written(scenario(title="Größe"))).read_text("utf-8")
    Path("other.toml").write_bytes(text.replace("\n", ending).encode(encoding))
    assert load_scenario("other.toml") == load_scenario("s.toml")


@pytest.mark.parametrize("kind", ["trap", "trap.py", "trap:Trap", "trap.Trap"])
def test_a_scenario_cannot_make_code_run(cli, monkeypatch, kind):
    Path("trap.py").write_text("open('sprung', 'w').close()")
    monkeypatch.syspath_prepend(".")
    status, _, err = cli("run", written(scenario({"kind": kind})))
    assert status == 2 and "--plugin" in err and not Path("sprung").exists()


@pytest.mark.parametrize(
    ("setting", "parsed"),
    [
        ("repeats=5", ["repeats", 5]),
        ("models.GCS-2.resource = error", ["models", "GCS-2", "resource", "error"]),
        ('models."a.b".sigma=[3, 0.5]', ["models", "a.b", "sigma", [3, 0.5]]),
        ("title=x=1", ["title", "x=1"]),
        ('title="12"', ["title", "12"]),
    ],
)
def test_set_takes_a_dotted_key_and_a_toml_value_or_a_bare_word(setting, parsed):
    assert parse_setting(setting) == parsed


@pytest.mark.parametrize("setting", ["repeats", "models.m.sigma=[1,", "seed.x=1", "models.n.a=1"])
def test_a_mistaken_setting_exits_2(cli, setting):
    status, _, err = cli("run", written(scenario()), "--set", setting)
    assert status == 2 and setting.split("=")[0].removesuffix(".a") in err


def test_json_prints_the_rows_of_the_changed_scenario_and_nothing_else(cli):
    settings = ["--set", "repeats=2", "--set", "models.m.topology.shape=[2,2]"]
    ended = cli("run", written(scenario()), *settings, "--json", "--out", "o", *QUIET)
    rows = json.loads(ended.out)
    model = ONLINE | {"topology": {"kind": "lattice", "shape": [2, 2]}}
    assert timeless(rows) == timeless(somsim.run(scenario(model, repeats=2)).rows)
    assert [{key: str(value) for key, value in row.items()} for row in rows] == table(
        "o/results.csv"
    )
    first = "model distribution repeat seed units signals seconds network quantization_error"
    assert " ".join(rows[0]).startswith(first)


@pytest.mark.parametrize("data", ["uniform", WINE | {"holdout": 0.3}])
def test_a_rows_seed_run_alone_gives_that_row(data):
    models = {"online": ONLINE, "batch": BATCH}
    rows = somsim.run(scenario(distribution=data, models=models, seed=None, repeats=3)).rows
    assert len({row["quantization_error"] for row in rows}) == 6
    for row in timeless(rows):
        alone = scenario(distribution=data, models={row["model"]: models[row["model"]]})
        assert timeless(somsim.run(alone | {"seed": row["seed"]}).rows) == [row | {"repeat": 0}]


def test_weights_do_not_depend_on_jobs_threads_listeners_history_or_metrics():
    class Stepping(Interrupter):
        def stride(self, run, training):
            return 37

    np.save("rows.npy", np.random.default_rng(0).normal(size=(40_000, 3)))
    data = {"file": {"kind": "file", "path": "rows.npy"}, "drifting": "drifting"}
    given = scenario(distributions=data, models={"a": ONLINE, "b": BATCH}, repeats=2)
    plain = somsim.run(given, jobs=1, threads=1)
    others = [
        somsim.run(given, jobs=1, threads=3),
        somsim.run(given, jobs=3, listeners=[Stepping(-1)]),
        somsim.run(given | {"history": {"points": 0}, "metrics": ["quantization_error"]}, "o"),
    ]
    for other in others:
        for one, two in zip(plain.outcomes, other.outcomes, strict=True):
            assert np.array_equal(one.network.weights, two.network.weights)
            assert two.scores.values.items() <= one.scores.values.items()
            assert two.history in (one.history, [])


@pytest.mark.parametrize("data", ["uniform", WINE | {"holdout": 0.3}])
def test_a_repeat_shares_its_signals_and_blocks_are_cut_only_where_that_is_declared(data):
    class Collecting(OnlineLearner):
        length = 9000

        def __init__(self, options, setup):
            self.weights, self.cuttable, self.blocks = setup.sample(1), options.cut, []

        def learn(self, block):
            self.blocks.append(block.signals)

        def arrays(self):
            return {"seen": np.concatenate(self.blocks), "sizes": [*map(len, self.blocks)]}

    class Collector(Model):
        kind = "collector"
        cut: bool

        def build(self, setup):
            return Collecting(self, setup)

    class Total(Metric):
        kind = "total"

        def measure(self, trial):
            return trial.signals.sum()

    models = {"whole": Collector(cut=False), "cut": Collector(cut=True)}
    results = somsim.run(scenario(distribution=data, models=models, repeats=2, metrics=[Total]))
    whole, cut, later, _ = (net.arrays for net in results.networks)
    assert whole["sizes"].tolist() == [8192, 808] and len(cut["sizes"]) > 3
    assert np.array_equal(whole["seen"], cut["seen"]) and (whole["seen"] != later["seen"]).any()
    first, second, third, _ = (row["total"] for row in results.rows)
    assert first == second != third


def test_arrays_that_are_handed_over_stay_as_they_are_and_out_of_the_description():
    rows, start = np.random.default_rng(0).random((2, 12, 2))
    before = rows.copy(), start.copy()
    net = somsim.fit(rows, topology=ONLINE["topology"], init=start, scale="standard")
    assert np.array_equal((rows, start), before) and rows.flags.writeable and start.flags.writeable
    assert net.model["init"] == "an array of (12, 2)"


def test_the_history_of_a_run_that_outlasts_its_estimate_thins_out():
    until = {"metric": "mean_squared_error", "value": 0.0005}
    [outcome] = somsim.run(scenario({"kind": "gng", "until": until})).outcomes
    assert outcome.units > 200 and 3 < len(outcome.history) < 50


def test_the_version_is_printed(cli):
    assert cli("--version") == (0, f"{somsim.__version__}\n", "")


def test_a_wide_table_has_one_principal_start_whatever_threads_linear_algebra_has():
    rows, weights = np.random.default_rng(0).random((1000, 700)), []
    for threads in (1, 3):
        with threadpoolctl.threadpool_limits(threads, "blas"):
            before = threadpoolctl.threadpool_info()
            weights.append(Rows(rows).principal_axes(2)[1])
            assert threadpoolctl.threadpool_info() == before
    assert np.array_equal(*weights)


def test_the_history_measures_labels_on_the_rows_that_it_sampled():
    data = WINE | {"holdout": 0.5}
    history = {"points": 1, "rows": 60, "metrics": ["purity"]}
    [outcome] = somsim.run(scenario(BATCH, data, history=history)).outcomes
    assert outcome.history[-1]["purity"] > 0.85


def test_without_a_folder_nothing_is_written_and_ctrl_c_stops_all_runs():
    listener = Interrupter(2)
    with pytest.raises(KeyboardInterrupt):
        somsim.run(scenario(repeats=5), jobs=1, listeners=[listener])
    assert len(listener.steps) == 2 and not any(Path().iterdir())


def test_each_run_without_out_gets_a_new_numbered_folder(cli):
    for _ in range(2):
        assert cli("run", written(scenario(BATCH, WINE)), *QUIET).status == 0
    assert sorted(path.name for path in Path("results").iterdir()) == ["s-1", "s-2"]
    [row] = table("results/s-2/results.csv")
    network = Path("results/s-2", row["network"])
    assert somsim.load(network).seed == 1
    assert len(table(network.with_name("assignment.csv"))) == 178
    assert table(network.with_name("history.csv"))[-1]["step"] == "6"
    assert f'somsim = "{somsim.__version__}"' in Path("results/s-2/scenario.toml").read_text()


@pytest.mark.parametrize("flags", [[], ["--resume"]])
@pytest.mark.parametrize("out", ["mine", "mine/notes.txt", "mine/notes.txt/below"])
def test_what_is_not_an_empty_folder_is_refused_and_left_alone(cli, out, flags):
    Path("mine").mkdir()
    Path("mine/notes.txt").write_text("keep")
    status, _, err = cli("run", written(scenario()), "--out", out, *flags)
    assert status == 2 and out in err
    assert [path.read_text() for path in Path("mine").iterdir()] == ["keep"]


def test_a_used_folder_is_refused_with_a_word_on_resuming():
    somsim.run(scenario(), "o")
    with pytest.raises(somsim.SomsimError, match="--resume"):
        somsim.run(scenario(), "o")


@pytest.mark.parametrize("swept", [{}, {"signals": {"sweep": [10]}}])
def test_names_stay_text_in_paths_on_the_terminal_and_in_cells(cli, swept):
    names = ["../../up", "[/x]", "=1+1", "\x1b[31m", "A", "a", "図" * 200]
    models = dict.fromkeys(names, ONLINE | swept)
    given = scenario(models=models, distributions={"語" * 200: "uniform"}, title="[bold]t")
    status, out, _ = cli("run", written(given), "--out", "o", *QUIET)
    assert status == 0 and "[bold]t" in out and "\x1b" not in out
    assert sorted(path.name for path in Path().iterdir()) == ["o", "s.toml"]
    rows = table("o/results.csv")
    assert [row["model"] for row in rows] == [name.replace("=", "'=") for name in names]
    assert "'=1+1" in [line["model"] for line in table("o/summary.csv")]
    assert len({row["network"].casefold() for row in rows}) == len(names)
    assert all(Path("o", row["network"]).parents[1] == Path("o/runs") for row in rows)
