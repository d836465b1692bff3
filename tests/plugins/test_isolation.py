"""A broken plugin is named, and harms only what needs it."""

import csv
import json
import re
from pathlib import Path

import pytest
import running

import somsim
from somsim.plugin.registry import Registry

PLUGIN = """
import numpy as np
from somsim.plugin import *

class Still(OnlineLearner):
    def __init__(self, setup):
        self.weights, self.length, self.layout = setup.sample(3), 10, Layout(3, [[0, 1]])
    def learn(self, block):
        pass  # learn

class Mine(Model):
    kind = "mine"
    def build(self, setup):
        return Still(setup)

class Score(Metric):
    kind = "score"
    def measure(self, trial):
        return 1.0  # measure

class Watcher(Observer):
    kind = "watcher"
    def planned(self, runs):
        pass  # planned
    def progressed(self, run, training):
        pass  # progressed
    def finished(self, outcome):
        pass  # finished

class Dots(Generated):
    kind = "dots"
    def draw(self, rng, count):
        return rng.random((count, 2))  # draw

@hookimpl
def register_models():
    return [Mine]

register_metrics = hookimpl(lambda: [Score])
register_observers = hookimpl(lambda: [Watcher])
register_distributions = hookimpl(lambda: [Dots])
"""
SCENARIO = """
seed = 1
metrics = ["score", "mean_squared_error"]
observers = ["watcher"]
history.points = 0
distributions = { dots.kind = "dots", ring.kind = "ring" }
models = { mine.kind = "mine", kfm = { kind = "kfm", signals = 50 } }
"""
BUILT_IN = 'distributions.a.kind = "ring"\nmodels.a = { kind = "kfm", signals = 50 }'


def run(cli, plugin):
    Path("p.py").write_text(plugin)
    Path("s.toml").write_text(SCENARIO)
    return cli("run", "s.toml", "--plugin", "p.py", "--out", "out", "--json")


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Make a module look like an installed package with an entry point."""
    monkeypatch.syspath_prepend(tmp_path)

    def package(name, code):
        module = re.sub(r"\W", "_", f"{name}_{tmp_path.parent.name}_{tmp_path.name}")
        (tmp_path / f"{module}.py").write_text(code)
        (info := tmp_path / f"{name}-1.0.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {name}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[somsim]\nplugin = {module}\n")
        (tmp_path / "s.toml").write_text(BUILT_IN)

    return package


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("import no_such_library", "No module named 'no_such_library'"),
        ("raise SystemExit(3)", "SystemExit"),
        ("def (", "SyntaxError"),
        (PLUGIN.replace("def register_models", "def register_model"), "mean 'register_models'"),
        (PLUGIN.replace("@hookimpl\n", ""), "register_models needs @hookimpl"),
        (PLUGIN.replace("register_models()", "register_models(registry)"), "registry"),
        (PLUGIN.replace("[Mine]", "Mine"), "must return a list of classes"),
        (PLUGIN.replace("[Mine]", "[Still]"), "not a subclass of Model"),
        (PLUGIN.replace('kind = "mine"', "pass"), "Mine must set its name"),
        ("x = 1", "has no @hookimpl function"),
    ],
    ids=range(10),
)
def test_a_package_that_fails_to_load_stops_only_what_needs_it(cli, install, code, reason):
    install("broken", code)
    assert cli("check", "s.toml").status == 0
    needed = cli("check", "s.toml", "--set", "models.b.kind=mine")
    assert needed.status == 2
    assert "unknown model 'mine'" in needed.err
    assert re.search(f"plugin broken failed to load.*{reason}", needed.err, re.DOTALL)
    listed = cli("list", "kfm")
    assert (listed.status, "kfm (from somsim)" in listed.out) == (0, True)
    assert reason in listed.err


def test_a_file_that_fails_to_import_is_refused_with_its_line(cli):
    ended = run(cli, "\n1 / 0")
    assert ended.status == 2
    assert re.search(r"p\.py failed to load: ZeroDivisionError.*p\.py, line 2", ended.err)
    assert "no such file" in cli("list", "--plugin", "missing.py").err


def test_a_name_clash_names_both_providers_and_spares_other_kinds(cli, install):
    install("first", PLUGIN)
    install("second", PLUGIN)
    assert cli("check", "s.toml").status == 0
    for ended in (cli("check", "s.toml", "--set", "models.b.kind=mine"), cli("list", "mine")):
        assert re.search("(first and second|second and first) both offer the model", ended.err)


def test_a_plugin_cannot_shadow_a_built_in(tmp_path):
    (tmp_path / "p.py").write_text(PLUGIN.replace('"mine"', '"kfm"'))
    with pytest.raises(somsim.SomsimError, match=r"somsim and .*p\.py both offer"):
        Registry([tmp_path / "p.py"]).find("model", "kfm")


@pytest.mark.parametrize(
    ("marker", "line", "message", "kept"),
    [
        ("learn", "np.ones(2) @ np.ones(3)", r"model 'mine' failed: .*p\.py, line 9", [0, 1, 0, 1]),
        ("learn", "self.weights *= np.nan", "model 'mine' failed: .*NaN", [0, 1, 0, 1]),
        ("learn", "self.weights = self.weights[:2]", "2 weights but a layout of 3", [0, 1, 0, 1]),
        ("draw", "return {}[0]", "distribution 'dots' failed: KeyError", [0, 0, 1, 1]),
        ("measure", "return np.nan", "metric 'score' failed: .*returned nan", [1, 1, 1, 1]),
        ("measure", "return None", "metric 'score' failed", [1, 1, 1, 1]),
        ("planned", "1 / 0", "observer 'watcher' failed", [1, 1, 1, 1]),
        ("progressed", "1 / 0", "observer 'watcher' failed", [1, 1, 1, 1]),
        ("finished", "1 / 0", "observer 'watcher' failed", [1, 1, 1, 1]),
    ],
)
def test_a_plugin_that_fails_is_named_and_other_results_are_kept(cli, marker, line, message, kept):
    ended = run(cli, re.sub(f"\\S.*  # {marker}\n", f"{line}\n", PLUGIN))
    assert ended.status == 1
    assert re.search(message, ended.err) and "Traceback" not in ended.err
    with Path("out/results.csv").open() as file:
        assert [bool(row["mean_squared_error"]) for row in csv.DictReader(file)] == kept


@pytest.mark.parametrize("passes", [1, 3])
def test_a_batch_learner_whose_weights_turn_nan_is_named(cli, passes):
    plugin = running.PLUGIN.replace("length = 3", f"length = {passes}")
    Path("p.py").write_text(plugin.replace("+ self.options.shift", '* float("nan")'))
    ended = cli("run", running.written(running.scenario("shifted")), "--plugin", "p.py")
    assert ended.status == 1 and re.search("model 'shifted' failed: .*NaN", ended.err)


def test_a_validator_that_crashes_is_named(cli):
    validator = '@pydantic.model_validator(mode="after")\n    def _v(self): {}[0]\n    def build'
    ended = run(cli, "import pydantic" + PLUGIN.replace("def build", validator))
    assert (ended.status, "model 'mine' failed on its options: KeyError" in ended.err) == (1, True)


def test_a_saved_network_opens_and_maps_data_without_its_plugin(cli):
    ended = run(cli, PLUGIN)
    assert ended.status == 0
    Path("p.py").unlink()
    net = somsim.load(Path("out", json.loads(ended.out)[0]["network"]))
    assert "mine" not in Registry().kinds("model") and net.model == {"kind": "mine"}
    assert net.winners(net.weights[::-1]).tolist() == [2, 1, 0]
    assert net.edges.tolist() == [[0, 1]]
    assert net.measure("mean_squared_error", net.weights) == 0
