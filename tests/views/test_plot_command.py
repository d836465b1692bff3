import shutil

import numpy as np
import polars as pl
import pytest
from PIL import Image

import somsim
from somsim.engine.output.reopen import open_results
from somsim.views.lockstep import Lockstep
from somsim.views.selection import representative


@pytest.mark.parametrize(
    ("paper", "titles"),
    [
        ("fritzke", [f"{m} on {d}" for d in "ABC" for m in ("KFM", "GCS-1", "GCS-2")]),
        ("andrew", list("abcdef")),
    ],
)
def test_the_papers_scenarios_give_the_papers_panels(cli, scenarios, tmp_path, paper, titles):
    settings = ["--set", "repeats=1", "--set", "metrics=[]", "--set", "history.points=0"]
    assert cli("run", scenarios / f"{paper}.toml", "--out", "out", *settings).status == 0
    results = open_results(tmp_path / "out")
    picture = results.picture()
    assert ([panel.title for panel in picture.panels], picture.across) == (titles, 3)
    for panel, net in zip(picture.panels, results.networks, strict=True):
        assert np.array_equal(panel.marks[-3].paths, net.weights[net.edges])


def test_a_folder_gives_the_numbers_of_the_results_that_it_holds(cli, awkward_results):
    assert cli("plot", awkward_results.folder, "comparison", "--out", "c.csv").status == 0
    key = ["model", "repeat", "quantization_error"]
    expected = pl.DataFrame(awkward_results.rows).select(key).sort(key)
    assert pl.read_csv("c.csv").select(key).sort(key).equals(expected)
    which = ["--model", "$a_b$", "--repeat", "2"]
    assert cli("plot", awkward_results.folder, "curves", "--out", "h.csv", *which).status == 0
    history = [point["quantization_error"] for point in awkward_results.outcomes[5].history]
    assert pl.read_csv("h.csv")["quantization_error"].to_list() == history


def test_the_representative_run_is_the_median_one():
    scenario = {"seed": 1, "repeats": 5, "metrics": ["quantization_error"]}
    scenario["distributions"] = {"u": {"kind": "uniform"}}
    scenario["models"] = {"m": {"kind": "kfm", "signals": 50}}
    results = somsim.run(scenario)
    errors = [row["quantization_error"] for row in results.rows]
    assert representative(results.summary()[0]).run.repeat == np.argsort(errors)[2]


def test_a_file_is_replaced_only_by_force_and_an_input_never(cli, awkward, awkward_results):
    network = awkward_results.folder / awkward_results.rows[0]["network"]
    data = shutil.copy(awkward.with_name("rows.csv"), "rows.csv")
    assert cli("plot", network, "hits", "--data", data).out == "Wrote hits.png\n"
    assert "--force" in cli("plot", network, "hits").err
    assert cli("plot", network, "hits", "--force").status == 0
    assert cli("plot", network, "hits", "--data", data, "--out", data, "--force").status == 2
    assert cli("plot", shutil.copy(awkward, "."), "--out", data, "--force").status == 2
    assert pl.read_csv(data).height == 90


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["animaton"], "Did you mean 'animation'"),
        (["--out", "a.jpg"], "must end in .png"),
        (["animation", "--out", "a.png"], "must end in .gif"),
        (["animation", "--frames", "1"], "frames: must be"),
        (["--model", "kfm"], "no model 'kfm'"),
        (["--repeat", "3"], "numbered 0 to 2"),
        (["curves", "--metric", "quantisation_error"], "Did you mean 'quantization_error'"),
        (["--data", "rows.csv"], "their own data"),
    ],
)
def test_a_mistake_exits_2_and_writes_nothing(cli, awkward_results, tmp_path, arguments, message):
    ended = cli("plot", awkward_results.folder, *arguments)
    assert (ended.status, list(tmp_path.iterdir())) == (2, [])
    assert message in ended.err


def test_results_whose_data_has_gone_are_drawn_without_it(cli, awkward, tmp_path):
    shutil.copy(awkward.with_name("rows.csv"), tmp_path)
    cli("run", shutil.copy(awkward, tmp_path), "--out", "out", "--set", "repeats=1")
    (tmp_path / "rows.csv").unlink()
    picture = open_results(tmp_path / "out").picture("net")
    assert len(picture.panels) == 2 and "has moved or changed" in picture.notes[0]


def test_an_animation_has_its_frames_and_they_differ(cli, scenarios):
    assert cli("plot", scenarios / "unfold.toml", "animation", "--frames", "5").status == 0
    with Image.open("animation.gif") as film:
        first = np.asarray(film.convert("L"))
        film.seek(4)
        assert film.n_frames == 5
        assert (np.asarray(film.convert("L")) != first).mean() > 0.05


def test_runs_in_lockstep_stay_at_one_signal_and_end_as_the_real_runs_do(scenarios):
    results = somsim.run(scenarios / "unfold.toml")
    lockstep = Lockstep(results.experiment, results.experiment.runs)
    lockstep.advance(lockstep.least_step())
    assert [snapshot.subject.net.signals for snapshot in lockstep.snapshots] == [1, 1]
    while not lockstep.finished:
        lockstep.advance(0.07)
        kfm, gcs = (snapshot.subject for snapshot in lockstep.snapshots)
        assert kfm.net.signals == gcs.net.signals
        jumped = not (abs(kfm.sample().signals - 0.5) < 0.1).all(axis=1).any()
        assert jumped == (kfm.net.signals > 15_000)
    for snapshot, net in zip(lockstep.snapshots, results.networks, strict=True):
        assert np.array_equal(snapshot.subject.net.weights, net.weights)
    # What the scenario's comment tells the class.
    assert results.rows[0]["dead_units"] > 2 * results.rows[1]["dead_units"]
