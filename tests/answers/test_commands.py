import io
import json
import re
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import somsim
from somsim.csv_files import csv_chunks
from somsim.network import assignment
from somsim.text import as_cell

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame({"id": [f"c{n:03}" for n in range(120)], "age": RNG.uniform(18, 80, 120)})
TABLE["income"] = RNG.uniform(1e4, 9e4, 120)
TABLE["plan"] = np.where(TABLE.age < 40, "basic", "full")
TABLE["distance"] = ["=1+1", "far", "near, quite"] * 40
QUICK = ["--no-report", "--set", "model.epochs=5"]


@pytest.fixture
def fitted(cli):
    """The folder of a run of `fit` on customers.csv."""
    TABLE.to_csv("customers.csv", index=False)
    ended = cli("fit", "customers.csv", "--label", "plan", "--out", "out", *QUICK)
    assert ended.status == 0, ended.err
    return Path("out/runs/0-kfm-data")


def test_fit_says_what_it_chose_and_where_the_answers_are(cli):
    TABLE.to_csv("customers.csv", index=False)
    out = cli("fit", "customers.csv", "--no-report").out
    assert "Trained on: age, income\n" in out
    net = somsim.load(re.search(r"apply`: (.*)", out)[1])
    assert "{} x {}".format(*net.layout.grid.shape) in out
    assert f"{net.signals:,} signals, {net.signals // 120} epochs" in out
    assert "explained_variance" in out
    rows = pd.read_csv(re.search(r"Row by row: (.*)", out)[1])
    assert rows.unit.tolist() == net.winners(TABLE).tolist()


def test_the_saved_scenario_trains_the_kept_network_again(cli):
    TABLE.to_csv("t.csv", index=False)
    flags = ["--best-of", 4, "--clusters", 3, "--set", "data.holdout=0.25", "--json", *QUICK]
    [row] = json.loads(cli("fit", "t.csv", "--out", "out", *flags).out)
    kept, again = somsim.load(f"out/{row['network']}"), somsim.run("out/scenario.toml")
    assert tomllib.loads(Path("out/scenario.toml").read_text())["seed"] == row["seed"]
    assert again.rows[0]["quantization_error"] == row["quantization_error"]
    assert np.array_equal(again.networks[0].weights, kept.weights)
    assert np.array_equal(again.networks[0].clusters(), kept.clusters())
    assert kept.clusters().max() == 2


def test_the_table_has_a_line_for_each_row_in_order_with_all_its_answers(fitted):
    net, rows = somsim.load(fitted / "network.npz"), pd.read_csv(fitted / "assignment.csv")
    assert list(rows)[:7] == ["id", "label", "unit", "row", "column", "distance", "cluster"]
    assert (rows.id.tolist(), rows.label.tolist()) == (TABLE.id.tolist(), TABLE.plan.tolist())
    values = TABLE[["age", "income"]].to_numpy()
    steps = (values[:, None] - net.weights) / values.std(axis=0)
    distances = np.linalg.norm(steps, axis=2)
    assert np.array_equal(rows.unit, distances.argmin(axis=1))
    assert np.allclose(rows.distance, distances.min(axis=1), atol=1e-5)
    assert np.array_equal(rows.row * net.layout.grid.shape[1] + rows.column, rows.unit)
    assert np.array_equal(rows.cluster, net.clusters()[rows.unit])
    assert rows.data_distance[:3].tolist() == ["'=1+1", "far", "near, quite"]


def test_apply_gives_the_same_table_in_any_slices_and_column_order(cli, fitted, monkeypatch):
    TABLE[["income", "plan", "id", "distance", "age"]].to_csv("next.csv", index=False)
    monkeypatch.setattr(assignment, "leaf_size", lambda dim: 7)
    printed = cli("apply", fitted / "network.npz", "next.csv").out
    assert printed == (fitted / "assignment.csv").read_text()
    assert cli("apply", fitted / "network.npz", "next.csv", "--out", "next-out.csv").status == 0
    assert Path("next-out.csv").read_text() == printed


def test_apply_fills_gaps_and_keeps_and_reports_a_row_with_no_values(cli, fitted):
    Path("new.csv").write_text("id,age,income\na,30.5,\nb,,\nc,70,20000\n")
    ended = cli("apply", fitted / "network.npz", "new.csv", "--fill")
    rows, net = pd.read_csv(io.StringIO(ended.out)), somsim.load(fitted / "network.npz")
    assert rows.id.tolist() == ["a", "b", "c"]
    assert rows.age[0] == 30.5
    assert rows.income[0] == pytest.approx(net.weights[rows.unit[0], 1])
    assert rows.predicted_label[[0, 2]].tolist() == ["basic", "full"]
    assert rows.unit[1] == -1
    assert rows.drop(columns=["id", "unit"]).loc[1].isna().all()
    assert "no values" in ended.err
    Path("void.csv").write_text("age,income\nNA,NA\n")
    assert cli("apply", "out", "void.csv", "--fill").out.splitlines()[1].startswith("1,-1,,")


def test_apply_says_which_lines_it_took_for_no_rows(cli, fitted):
    Path("new.csv").write_text("May\nid,age,income\na,30,10\nb,70,20\nTotal,100,30\n")
    ended = cli("apply", fitted / "network.npz", "new.csv")
    assert pd.read_csv(io.StringIO(ended.out)).id.tolist() == ["a", "b"]
    assert re.search("'May'.*line 5", ended.err, re.DOTALL)


def test_a_message_shows_how_to_give_the_option_that_it_asks_for(cli):
    Path("t.csv").write_text("a;b;c\n1.234;5;1\n2.500;6;7\n")
    assert "--set data.decimal=VALUE" in cli("fit", "t.csv").err
    out = cli("fit", "t.csv", "--set", "data.decimal=,", "--ignore", "b", *QUICK).out
    assert "Trained on: a, c\n" in out


def test_a_folder_stands_for_its_network_unless_it_holds_several(cli, fitted):
    assert cli("apply", "out", "customers.csv").out == (fitted / "assignment.csv").read_text()
    cli("fit", "customers.csv", "--out", "two", "--set", "repeats=2", *QUICK)
    assert "2 networks" in cli("apply", "two", "customers.csv").err


def test_what_marked_a_gap_in_training_still_does_next_month(cli):
    Path("t.csv").write_text("a,b\n1.5,20\n2.5,-999\n9,70\n7,65\n")
    [row] = json.loads(cli("fit", "t.csv", "--set", "data.missing=-999", "--json", *QUICK).out)
    rows = cli("apply", f"results/t-1/{row['network']}", "t.csv", "--fill").out
    assert pd.read_csv(io.StringIO(rows)).b[1] >= 20


def test_apply_replaces_a_file_only_by_force_and_an_input_never(cli, fitted):
    command = ["apply", fitted / "network.npz", "customers.csv", "--out"]
    before = Path("customers.csv").read_text()
    Path("old.csv").write_text("old")
    Path("link.csv").hardlink_to("customers.csv")
    assert "--force" in cli(*command, "old.csv").err
    assert Path("old.csv").read_text() == "old"
    for name in ("customers.csv", "out/../customers.csv", "link.csv", fitted / "network.npz"):
        assert "never replaced" in cli(*command, name, "--force").err
    assert Path("customers.csv").read_text() == before
    assert cli(*command, "old.csv", "--force").status == 0
    assert len(pd.read_csv("old.csv")) == 120


@pytest.mark.parametrize("command", [["apply", "{}", "parts"], ["plot", "{}", "--data", "parts"]])
def test_a_part_of_a_folder_of_data_is_an_input_too(cli, fitted, command):
    Path("parts").mkdir()
    before = Path("customers.csv").rename("parts/1.csv").read_text()
    words = [word.format(fitted / "network.npz") for word in command]
    assert "never replaced" in cli(*words, "--out", "parts/1.csv", "--force").err
    assert Path("parts/1.csv").read_text() == before


def test_score_repeats_the_figures_of_fit_and_takes_a_metric_with_options(cli, fitted):
    [row] = json.loads(cli("score", fitted / "network.npz", "customers.csv", "--json").out)
    trained = pd.read_csv("out/results.csv").iloc[0]
    for metric in ("quantization_error", "topographic_error", "dead_units", "purity", "accuracy"):
        assert row[metric] == pytest.approx(trained[metric])
    four = '{kind = "topographic_error", neighbours = 4}'
    out = cli("score", fitted / "network.npz", "customers.csv", "--metric", four).out
    assert "counting 4 neighbours" in out
    assert "quantization_error" not in out


def test_large_tables_guard_the_same_cells_as_small_ones():
    cells = ["=A1", " +x", "-1.5", "@a", "-", "\t=1", "+3", "a=b", "-1e3", "-2+3", 'say "hi"\n']
    text = b"".join(csv_chunks([pl.DataFrame({"=name": cells, "list": [[1]] * len(cells)})]))
    assert pd.read_csv(io.BytesIO(text))["'=name"].tolist() == list(map(as_cell, cells))


@pytest.mark.parametrize(
    ("text", "settings", "cause"),
    [
        ("", [], "empty|no rows"),
        ("a,b\n", [], "no rows"),
        ("a,b\n1,2\n3,4,5,6\n7,8\n", [], "line 3"),
        ("a,b\n1,2\n3,inf\n5,7\n", [], "'b'.*infinite|infinite.*'b'"),
        ("a,b\n5,2\n3,4\n", ["model.topology.shape=[100000, 100000]"], "model.topology.*limit"),
        ("a,b\n5,2\n3,4\n", ["model.sigam=2"], "model.sigam.*'sigma'"),
        ("a,b\n5,2\n3,4\n", ["data.holdout=2"], "data.holdout"),
        ("a,b\n5,2\n3,4\n", ["data.label=c"], "'c'"),
        ("a,b\n5,2\n3,4\n", ["epochs=2"], "start the key with model."),
        ("a,b\n5,2\n3,4\n", ["model.kind=lbg", "model.units=3"], "2 distinct rows"),
    ],
)
def test_fit_refuses_bad_input_with_its_cause_and_leaves_nothing(cli, text, settings, cause):
    Path("t.csv").write_text(text)
    ended = cli("fit", "t.csv", *(f"--set={setting}" for setting in settings))
    assert ended.status == 2
    assert re.search(cause, ended.err), ended.err
    assert [path.name for path in Path().iterdir()] == ["t.csv"]


@pytest.mark.parametrize("model", ["kfm", "gcs", "lbg"])
@pytest.mark.parametrize("text", ["a,b\n1.5,2\n", "a,b\n1.5,7\n2.5,7\n9,7\n", "a,b\n3,7\n3,7\n"])
def test_fit_makes_sense_of_one_row_and_of_constant_columns(cli, text, model):
    Path("t.csv").write_text(text)
    ended = cli("fit", "t.csv", "--model", model, "--out", "out", "--json", "--no-report")
    assert ended.status == 0, ended.err
    assert json.loads(ended.out)[0]["quantization_error"] < 0.3
    assert len(pd.read_csv(next(Path().glob("out/runs/*/assignment.csv")))) == text.count("\n") - 1


def test_a_map_may_have_more_units_than_rows_and_a_column_without_values_is_named(cli):
    Path("t.csv").write_text("a,b,void\n1.5,2,\n7,3.5,\n4,9,\n")
    ended = cli("fit", "t.csv", "--set", "model.topology.shape=[6, 6]", "--no-report")
    assert re.search("void.*no values|no values.*void", ended.out + ended.err)
    flags = ["--set", "data.ignore=void", "--set", "model.topology.shape=[6, 6]", "--json"]
    assert json.loads(cli("fit", "t.csv", "--no-report", *flags).out)[0]["dead_units"] == 33


def test_fit_leaves_a_used_folder_as_it_is(cli, fitted):
    before = {path: path.read_bytes() for path in Path("out").rglob("*.*")}
    assert cli("fit", "customers.csv", "--out", "out").status == 2
    assert {path: path.read_bytes() for path in Path("out").rglob("*.*")} == before


@pytest.mark.parametrize("command", ["apply", "score"])
def test_bad_networks_and_rows_get_one_message_and_cost_no_earlier_result(cli, fitted, command):
    net = fitted / "network.npz"
    Path("cut.npz").write_bytes(net.read_bytes()[:900])
    np.savez("foreign.npz", weights=np.ones(3))
    np.savez("pickled.npz", header=np.array([{}], object))
    TABLE.drop(columns="income").to_csv("short.csv", index=False)
    Path("infinite.csv").write_text("age,income\n30,inf\n")
    Path("old.csv").write_text("old")
    for network, data, cause in [
        ("cut.npz", "customers.csv", "cut.npz"),
        ("foreign.npz", "customers.csv", "not a somsim network"),
        ("pickled.npz", "customers.csv", "not a somsim network"),
        ("customers.csv", "customers.csv", "neither a somsim network"),
        ("absent.npz", "customers.csv", "absent.npz"),
        (net, "absent.csv", "absent.csv"),
        (net, "short.csv", "income"),
        (net, "infinite.csv", "infinite"),
    ]:
        ended = cli(command, network, data, *["--out", "old.csv", "--force"] * (command == "apply"))
        assert (ended.status, ended.out) == (2, ""), (network, data)
        assert cause in ended.err
    assert Path("old.csv").read_text() == "old"
