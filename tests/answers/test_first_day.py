"""What people try on their first day, in Python and on the command line."""

import copy
import io
import json
import pickle
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix

import somsim
from somsim.errors import SomsimError

ROWS = np.random.default_rng(0).normal(size=(60, 3))
FRAME = pd.DataFrame(ROWS, columns=["a", "b", "c"])
SMALL = {"seed": 1, "topology": {"shape": [2, 3]}, "epochs": 3}
QUICK = ["--no-report", "--set", "model.epochs=3"]
SCENARIO = '[models.KFM]\nkind = "kfm"\nsignals = 100\n[distributions.u]\nkind = "uniform"\n'

PLUGIN = """
from somsim.plugin import *

class Still(OnlineLearner):
    def __init__(self, weights):
        self.weights, self.length = weights, 10
    def learn(self, block):
        pass

class Mine(Model):
    kind = "mine"
    units: int = 3
    def build(self, setup):
        return Still(setup.sample(self.units))

class Times(Metric):
    kind = "times"
    factor: int = 1
    def measure(self, trial):
        return self.factor

@hookimpl
def register_models():
    return [Mine]

@hookimpl
def register_metrics():
    return [Times]
"""


@pytest.mark.parametrize(
    "data",
    [FRAME.to_dict("list"), FRAME.to_dict("records"), FRAME.to_records(index=False)],
    ids=["columns", "rows", "structured"],
)
def test_named_columns_in_any_form_train_as_a_frame_does(data):
    net = somsim.fit(data, **SMALL)
    assert net.columns == ["a", "b", "c"]
    assert np.array_equal(net.weights, somsim.fit(FRAME, **SMALL).weights)
    assert np.array_equal(net.winners(data), somsim.winners(ROWS, net.weights))


@pytest.mark.parametrize(
    ("data", "remedy"),
    [
        (csr_matrix(ROWS), "toarray"),
        (FRAME.a, "Select with a list"),
        (ROWS.reshape(5, 12, 3), r"reshape\(5, -1\)"),
        ({"a": [1, 2], "b": [1, 2, 3]}, "no table"),
    ],
)
def test_data_of_another_shape_is_refused_with_its_own_remedy(data, remedy):
    with pytest.raises(SomsimError, match=remedy):
        somsim.fit(data)


@pytest.mark.parametrize("best_of", [1, 2])
def test_fit_warns_of_the_columns_and_rows_that_it_leaves_out_unasked(best_of):
    frame = FRAME.assign(town="Oslo")
    with pytest.warns(UserWarning, match="not trained on.*'town'") as caught:
        somsim.fit(frame, best_of=best_of, **SMALL)
    assert [warning.filename for warning in caught] == [__file__]
    with pytest.warns(UserWarning, match="no values.*: 1"):
        somsim.fit(np.vstack([ROWS, [np.nan] * 3]), best_of=best_of, **SMALL)
    with warnings.catch_warnings(action="error"):
        somsim.fit(frame, ignore="town", best_of=best_of, **SMALL)


@pytest.mark.parametrize("form", ["array", "frame", "file"])
@pytest.mark.parametrize(
    ("option", "chosen", "trained"),
    [("columns", [2, 1, 0], [2, 1, 0]), ("ignore", [1], [0, 2]), ("label", [0], [1, 2])],
)
def test_columns_chosen_from_data_without_names_are_chosen_again(
    tmp_path, form, option, chosen, trained
):
    np.savetxt(tmp_path / "t.csv", ROWS, delimiter=",")
    data = {"array": ROWS, "frame": pd.DataFrame(ROWS), "file": tmp_path / "t.csv"}[form]
    names = [place if form == "frame" else f"x{place + 1}" for place in chosen]
    options = {option: names[0] if option == "label" else names}
    somsim.fit(data, scale="none", **options, **SMALL).save(tmp_path / "map.npz")
    net = somsim.load(tmp_path / "map.npz").continued(data, seed=1)
    assert net.column_names == [f"x{place + 1}" for place in trained]
    expected = ((ROWS[:, None, trained] - net.weights) ** 2).sum(axis=2).argmin(axis=1)
    for new in (data, ROWS, *[ROWS[:, trained]] * (len(trained) < 3)):
        assert np.array_equal(net.winners(new), expected)


def test_results_can_be_pickled_and_copied():
    given = {"models": {"m": {"kind": "kfm", "signals": {"sweep": [50, 90]}}}}
    results = somsim.run(given | {"distributions": {"u": "uniform"}})
    for other in (pickle.loads(pickle.dumps(results)), copy.deepcopy(results)):
        assert (other.rows, other.ranking) == (results.rows, results.ranking)
        assert np.array_equal(other.networks[1].weights, results.networks[1].weights)
        assert len(other.picture().panels) == 2


def test_a_network_saved_under_another_formats_name_has_that_format(tmp_path):
    net = somsim.fit(ROWS, **SMALL)
    net.save(tmp_path / "map.cod")
    assert (tmp_path / "map.cod").read_text().startswith("3 rect 3 2")


def test_a_start_with_rows_and_columns_swapped_is_refused(tmp_path):
    somsim.fit(ROWS, **SMALL).save(tmp_path / "map.npz")
    somsim.fit(ROWS, init=tmp_path / "map.npz", **SMALL)
    with pytest.raises(SomsimError, match=r"Set topology.shape = \[2, 3\]"):
        somsim.fit(ROWS, init=tmp_path / "map.npz", topology={"shape": [3, 2]})


def test_a_start_whose_named_columns_come_in_another_order_is_refused():
    net = somsim.fit(FRAME, **SMALL)
    expected = somsim.fit(FRAME, init=net.weights, **SMALL)
    for start in (net, pd.DataFrame(net.weights, columns=net.columns)):
        again = somsim.fit(FRAME, init=start, **SMALL)
        assert np.array_equal(again.weights, expected.weights)
        assert again.model == expected.model
        with pytest.raises(SomsimError, match="another order than 'c', 'b', 'a'"):
            somsim.fit(FRAME[["c", "b", "a"]], init=start, **SMALL)


def test_lbgs_default_size_gives_way_where_gaps_make_rows_alike():
    rows = np.array([[0, 0], [0, np.nan], [np.nan, 0], [5, 5], [5, np.nan], [9, 9]])
    net = somsim.fit(rows, "lbg", seed=1)
    assert set(net.winners(rows)) == set(range(len(net.weights)))
    assert net.measure("quantization_error", rows) < 1e-9
    with pytest.raises(SomsimError, match="cells can be filled"):
        somsim.fit(rows, "lbg", units=6, seed=1)


@pytest.mark.parametrize("model", ["kfm", "splitting", "lbg", "gcs", "gng", "neural_gas"])
def test_more_clusters_than_units_are_refused_before_training(cli, model):
    FRAME.to_csv("t.csv", index=False)
    ended = cli("fit", "t.csv", "--model", model, "--clusters", 500, "--out", "out")
    assert ended.status == 2
    assert "500 are too many" in ended.err
    assert not Path("out").exists()


def test_a_runs_folder_holds_the_defaults_that_were_chosen(cli):
    FRAME.to_csv("t.csv", index=False)
    cli("fit", "t.csv", "--out", "out", *QUICK)
    resolved = json.loads(Path("out/runs/0-kfm-data/resolved.json").read_text())
    assert resolved["model"]["mode"] == "batch"
    assert resolved["model"]["topology"]["shape"] == list(somsim.load("out").layout.grid.shape)
    assert resolved["distribution"]["scale"] == "standard"


def test_apply_maps_rows_without_values_to_no_unit_and_says_so(cli):
    somsim.fit(FRAME, **SMALL).save("map.npz")
    Path("new.csv").write_text("id,a,b,c\np,,,\nq,n/a,,\n")
    ended = cli("apply", "map.npz", "new.csv", "--out", "units.csv")
    assert ended.status == 0
    assert pd.read_csv("units.csv").unit.tolist() == [-1, -1]
    assert "no values, which got the unit -1: 2" in ended.err


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no full device to write to")
def test_printing_to_a_full_disk_ends_in_a_message(cli, monkeypatch):
    somsim.fit(FRAME, **SMALL).save("map.npz")
    FRAME.to_csv("t.csv", index=False)
    with Path("/dev/full").open("wb", buffering=0) as full:
        monkeypatch.setattr("sys.stdout", io.TextIOWrapper(full))
        ended = cli("apply", "map.npz", "t.csv")
    assert ended.status == 1
    assert "No space left" in ended.err


def test_the_wrong_command_or_a_misspelt_name_gets_a_pointer(cli):
    FRAME.to_csv("t.csv", index=False)
    Path("s.toml").write_text(SCENARIO)
    assert "somsim fit" in cli("run", "t.csv").err
    assert "somsim run" in cli("fit", "s.toml").err
    assert "Did you mean 'KFM'" in cli("run", "s.toml", "--set", "models.KFN.signals=5").err


def test_a_plugins_results_are_drawn_without_the_plugin(cli):
    Path("mine.py").write_text(PLUGIN)
    given = {
        "models": {"m": {"kind": "mine", "units": {"sweep": [3, 4]}}},
        "distributions": {"u": "uniform"},
        "metrics": [{"kind": "times", "factor": 2}, {"kind": "times", "factor": 3}],
    }
    somsim.run(given, "out", plugins="mine.py")
    for kind in ("net", "comparison"):
        assert cli("plot", "out", kind, "--out", "without.csv", "--force").status == 0
        cli("plot", "out", kind, "--out", "with.csv", "--force", "--plugin", "mine.py")
        assert Path("without.csv").read_text() == Path("with.csv").read_text()
    ended = cli("plot", "out", "animation")
    assert ended.status == 2
    assert "--plugin" in ended.err
