import pickle
import tracemalloc

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from polars.testing import assert_frame_equal

import somsim
from somsim import SomsimError
from somsim.plugin import trial
from somsim.signals import disk, found, rows, streamed
from somsim.signals.reading import frames, read, read_table, text

GRID = {"kind": "lattice", "shape": [3, 4]}
METRICS = [
    *("quantization_error", "mean_squared_error", "explained_variance", "topographic_error"),
    *("dead_units", "distribution_error", "purity", "accuracy", "prediction_error"),
]


@pytest.fixture(scope="module")
def frame():
    """More rows than two leaves hold."""
    rng = np.random.default_rng(0)
    values = rng.lognormal(size=(35_000, 3)) + np.array([1e9, 0, 0])
    values[rng.random(values.shape) < 0.05] = np.nan
    values[7] = np.nan
    return pl.DataFrame(values, ["a", "b", "c"], nan_to_null=True).with_columns(
        id=pl.format("r{}", pl.int_range(len(values))),
        kind=pl.Series(rng.choice(["u", "v", "w"], len(values))),
        mass=pl.Series(rng.integers(1, 4, len(values))),
        price=pl.Series(rng.random(len(values))),
        note=pl.format("n{}", pl.int_range(len(values)) % 7),
    )


@pytest.fixture(scope="module")
def files(frame, tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    frame.write_csv(folder / "t.csv")
    frame.write_parquet(folder / "t.parquet", row_group_size=9000)
    (folder / "parts").mkdir()
    frame[:100].write_csv(folder / "parts/part-2.csv")
    frame[100:].select(frame.columns[::-1]).write_parquet(folder / "parts/part-10.parquet")
    (folder / "parts/_SUCCESS").touch()
    values = frame.select("a", "b", "c").to_numpy()
    np.save(folder / "rows.npy", np.ascontiguousarray(values))
    np.save(folder / "columns.npy", np.asfortranarray(values))
    return folder


@pytest.fixture
def on_disk(monkeypatch):
    """Make every file count as large, and every part of it small."""
    monkeypatch.setattr(read, "MOST_BYTES", 0)
    monkeypatch.setattr(disk, "_WINDOW", 2**16)
    monkeypatch.setattr(streamed, "_READ_AHEAD_VALUES", 50_000)
    monkeypatch.setattr(frames, "_BATCH_CELLS", 50_000)
    monkeypatch.setattr(text, "CHUNK", 2**19)


ROLES = {"label": "kind", "row_weights": "mass", "target": "price"}


@pytest.mark.usefixtures("on_disk")
@pytest.mark.parametrize("name", ["t.csv", "t.parquet", "parts"])
@pytest.mark.parametrize(
    "options",
    [
        {"epochs": 2, "holdout": 0.25, "log": ["b"]},
        {"signals": 80_000, "mode": "online", "init": "sample"},
    ],
    ids=["batch", "online"],
)
def test_rows_on_disk_train_and_map_as_rows_in_memory_do(frame, files, name, options):
    options = options | ROLES | {"topology": GRID, "seed": 1, "scale": "standard"}
    assert isinstance(read_table(files / name).values, disk.DiskArray)
    net, twin = somsim.fit(files / name, threads=2, **options), somsim.fit(frame, **options)
    assert_array_equal(net.weights, twin.weights)
    assert_frame_equal(net.assign(files / name, fill=True), twin.assign(frame, fill=True))


@pytest.mark.usefixtures("on_disk")
@pytest.mark.parametrize("name", ["rows.npy", "columns.npy"])
def test_an_npy_file_is_streamed_in_either_order(files, name):
    options = {"topology": GRID, "seed": 1, "epochs": 2, "scale": "range"}
    twin = somsim.fit(np.load(files / name), **options)
    assert_array_equal(somsim.fit(files / name, **options).weights, twin.weights)
    assert isinstance(somsim.read(files / name).values, np.ndarray)


@pytest.mark.parametrize("holdout", [0, 0.4])
def test_scores_summed_over_parts_equal_those_of_the_whole(files, monkeypatch, tmp_path, holdout):
    scenario = {
        "seed": 1,
        "metrics": METRICS,
        "distributions": {
            "t": {"kind": "file", "path": files / "t.csv", "holdout": holdout} | ROLES
        },
        "models": {"m": {"kind": "kfm", "topology": GRID, "epochs": 2}},
    }
    whole = somsim.run(scenario)
    for module in (rows, trial, found):
        monkeypatch.setattr(module, "PART_ROWS", 5000)
    monkeypatch.setattr(read, "MOST_BYTES", 0)
    parts, saved = somsim.run(scenario), somsim.run(scenario, tmp_path / "out")
    for name in METRICS:
        assert parts.rows[0][name] == pytest.approx(whole.rows[0][name], rel=1e-12)
        assert saved.rows[0][name] == parts.rows[0][name]
    for results in (parts, saved):
        assert_array_equal(results.networks[0].labels, whole.networks[0].labels)
    [assigned] = tmp_path.rglob("assignment.csv")
    assert_array_equal(pl.read_csv(assigned)["unit"], whole.networks[0].winners(files / "t.csv"))


def test_fit_and_apply_allocate_a_small_share_of_a_large_file(cli, monkeypatch):
    values = np.random.default_rng(0).random((400_000, 16))
    np.save("large.npy", values)
    np.save("small.npy", values[:50])
    quick = ["--set", "model.epochs=1", "--set", "model.topology.kind=hex"]
    quick += ["--set", "model.topology.shape=[3,3]"]
    assert cli("fit", "small.npy", *quick).status == 0  # Loads all code before the count starts.
    monkeypatch.setattr(read, "MOST_BYTES", 0)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {0}, raising=False)
    for module in (rows, trial, found):
        monkeypatch.setattr(module, "PART_ROWS", 2**14)
    tracemalloc.start()
    try:
        fitted = cli("fit", "large.npy", "--out", "out", "--json", *quick)
        [network] = pl.read_csv("out/results.csv")["network"]
        applied = cli("apply", f"out/{network}", "large.npy", "--out", "mapped.csv")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert (fitted.status, applied.status) == (0, 0)
    assert peak < values.nbytes / 4
    assert len(pl.read_csv("mapped.csv")) == len(values)


@pytest.mark.usefixtures("on_disk")
def test_a_table_on_disk_can_be_sent_to_another_process(files, frame):
    table = pickle.loads(pickle.dumps(read_table(files / "t.csv")))
    assert_array_equal(table.values[:, 0], frame["a"])
    assert table.ids.to_list() == frame["id"].to_list()


@pytest.mark.usefixtures("on_disk")
def test_parts_of_lower_precision_do_not_round_the_others(tmp_path):
    np.save(tmp_path / "1.npy", np.float32([[0.5]]))
    np.save(tmp_path / "2.npy", [[1e9 + 0.5]])
    assert np.asarray(read_table(tmp_path).values).tolist() == [[0.5], [1e9 + 0.5]]


def test_parts_with_other_columns_are_refused(tmp_path):
    (tmp_path / "1.csv").write_text("a,b\n1,2\n")
    (tmp_path / "2.csv").write_text("a,c\n1,2\n")
    with pytest.raises(SomsimError, match=r"2\.csv and 1\.csv differ in columns: 'b', 'c'"):
        somsim.read(tmp_path)
