"""Every built-in model meets every feature. A new model joins by being registered."""

import math
import signal
import tracemalloc
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from running import Interrupter, built_ins, contents, scenario

import somsim
from somsim.plugin import Listener, OnlineLearner
from somsim.signals.rows import leaf_size
from somsim.testing.contract import same
from somsim.views.pictures.kinds import OF_A_NETWORK

MODELS, METRICS = built_ins("model"), built_ins("metric")
UNTIL = {"metric": "mean_squared_error", "value": 0.02}
MODES = {
    "online kfm": {"kind": "kfm", "mode": "online"},
    "open-ended": {"kind": "gng", "units": None, "until": UNTIL},
}


def two_squares(rows):
    """Even rows lie in one square and odd rows in another, far from the origin."""
    return 100 + np.random.default_rng(0).random((rows, 2)) + 1.5 * (np.arange(rows) % 2)[:, None]


@pytest.fixture(params=[*MODELS, *MODES])
def sized(request, tmp_path, monkeypatch):
    """Return a function that describes the model with about side x side units for some rows."""
    monkeypatch.chdir(tmp_path)
    given = MODES.get(request.param, {"kind": request.param})
    fields = MODELS[given["kind"]].model_fields

    def model(rows, side=4):
        grid = {"kind": "lattice", "shape": [side, side]}
        options = {"units": side**2, "topology": grid, "units_per_city": side**2 / len(rows)}
        options["epochs"] = 1 + 4000 // len(rows)
        if "network" in fields:
            somsim.fit(rows, topology=grid, epochs=2, seed=1).save("start.npz")
            options["network"] = "start.npz"
        options = {key: options[key] for key in options if key in fields} | given
        return {key: value for key, value in options.items() if value is not None}

    return model


def table_of(rows, **more):
    """Write the rows with a label and perhaps more columns, and return their distribution."""
    labels = np.where(np.arange(len(rows)) % 2, "odd", "even")
    frame = pl.DataFrame({"x": rows[:, 0], "y": rows[:, 1], "label": labels, **more})
    frame.fill_nan(None).write_parquet("rows.parquet")
    roles = {name: name for name in ("label", *more)}
    return {"kind": "file", "path": "rows.parquet", "scale": "none", **roles}


def trained(model, data, **more):
    [outcome] = somsim.run(scenario(model, data, **{"metrics": []} | more)).outcomes
    return outcome


def error(net, rows):
    return ((rows[:, None] - net.weights) ** 2).sum(axis=2).min(axis=1).mean()


def with_gaps(rows):
    rows = rows.copy()
    rows[::7, 0] = rows[3::7, 1] = rows[1] = np.nan
    return rows


def test_gaps_cost_little_accuracy(sized):
    rows = two_squares(600)
    model = sized(rows)
    whole, gappy = (trained(model, table_of(r)).network for r in (rows, with_gaps(rows)))
    assert error(gappy, rows) < 1.5 * error(whole, rows)


def test_heavy_rows_are_served_better_than_light_ones(sized):
    rows, odd = two_squares(600), np.arange(600) % 2
    model = sized(rows)
    heavy, light = (
        trained(model, table_of(rows, row_weights=1.0 + 49 * marked)).network
        for marked in (odd, 1 - odd)
    )
    assert error(heavy, rows[1::2]) < error(light, rows[1::2])
    assert error(light, rows[::2]) < error(heavy, rows[::2])


def test_every_metric_has_a_value_or_a_reason_and_changes_no_weight(sized):
    rows = two_squares(300)
    model, data = sized(rows), table_of(with_gaps(rows)) | {"holdout": 0.3}
    outcome = trained(model, data, metrics=list(METRICS))
    values, notes = outcome.scores.values, outcome.scores.notes
    assert all(notes[m] if values[m] is None else math.isfinite(values[m]) for m in METRICS)
    assert None not in [values[m] for m in ("quantization_error", "hit_entropy", "accuracy")]
    plain = trained(model, data, history={"points": 0})
    assert np.array_equal(outcome.network.weights, plain.network.weights)


def test_a_saved_network_is_unchanged_and_gives_every_picture(sized):
    rows = two_squares(300)
    net = trained(sized(rows), table_of(rows) | {"scale": "standard"}).network
    net.save("net.npz")
    loaded = somsim.load("net.npz")
    assert same(net, loaded) and loaded.assign(rows).equals(net.assign(rows))
    for kind in OF_A_NETWORK:
        if kind != "umatrix" or len(net.edges):
            page = loaded.picture(kind, "rows.parquet")._repr_html_().partition("</style>")[2]
            assert ElementTree.fromstring(f"<div>{page}").find(".//svg//path") is not None


def test_a_run_resumes_where_it_stopped_to_the_same_bytes(sized):
    rows = two_squares(300)
    given = scenario(sized(rows), table_of(rows) | {"holdout": 0.2}, history={"points": 8})
    somsim.run(given, "whole")
    first, second = Interrupter(2, signal.SIGTERM), Interrupter(2, signal.SIGTERM)
    for listener in (first, second):
        with pytest.raises(SystemExit):
            somsim.run(given, "o", resume=True, listeners=[listener])
    assert second.steps[0] == first.steps[-1] > (0, 0)
    somsim.run(given, "o", resume=True)
    somsim.run("whole/scenario.toml", "again")
    assert contents("o") == contents("whole") == contents("again")


def test_threads_jobs_and_onlookers_change_no_bit_and_the_input_stays(sized):
    class Stepping(Listener):
        def stride(self, run, training):
            assert training.learner.cuttable if isinstance(training.learner, OnlineLearner) else 1
            return 997

    rows = two_squares(2 * leaf_size(2) + 1)
    given = scenario(sized(rows), table_of(rows) | {"scale": "standard"}, repeats=2)
    before = Path("rows.parquet").read_bytes()
    plain = somsim.run(given, jobs=1, threads=1).outcomes
    other = somsim.run(given, jobs=2, threads=6, listeners=[Stepping()]).outcomes
    for one, two in zip(plain, other, strict=True):
        assert same(one.network, two.network)
        assert (one.scores, one.history) == (two.scores, two.history)
    assert Path("rows.parquet").read_bytes() == before


def test_training_needs_no_table_of_rows_by_units(sized):
    rows = two_squares(40_000)
    model, data = sized(rows, side=20), table_of(rows)
    metrics = ["quantization_error", "topographic_error"]
    trained(model, data, metrics=metrics)  # importing and compiling take memory too
    tracemalloc.start()
    try:
        trained(model, data, metrics=metrics)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < len(rows) * 20**2
