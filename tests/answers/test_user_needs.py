"""What users of other map libraries trip over, where no other test file covers it."""

import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import datasets
from sklearn.preprocessing import scale

import somsim
from somsim.plugin.registry import installed

RNG = np.random.default_rng(0)
CLOUD = RNG.normal(size=(400, 3)) * [4, 2, 0.5] + 100


def start(rows, shape):
    """Return the principal-component start: training at rate 0 leaves it as it is."""
    return somsim.fit(rows, topology={"shape": shape}, init="pca", signals=1, rate=0).weights


@pytest.mark.parametrize(("count", "dim"), [(3000, 6), (300, 90), (50, 200_000)])
def test_the_principal_start_has_the_centre_plane_and_spread_of_an_svd(count, dim):
    strong = RNG.normal(size=(count, 3)) * [9, 4, 1] @ RNG.standard_normal((3, dim))
    rows = strong + RNG.random((count, dim), np.float32) + np.linspace(-50, 500, dim)
    centred = rows - rows.mean(axis=0)
    # On wide rows the Gram matrix gives the same axes at a part of the cost.
    if count < dim:
        squares, left = np.linalg.eigh(centred @ centred.T)
        singular = np.sqrt(squares[:-3:-1])
        axes = left.T[:-3:-1] @ centred / singular[:, None]
    else:
        _, singular, axes = np.linalg.svd(centred, full_matrices=False)
    weights = start(rows, [3, 5]) - rows.mean(axis=0)
    along = (weights @ axes[:2].T).reshape(3, 5, 2)
    size = singular[0] / count**0.5
    assert np.linalg.norm(weights.mean(axis=0)) < 1e-4 * size
    assert np.linalg.norm(weights - along.reshape(-1, 2) @ axes[:2], axis=1).max() < 1e-3 * size
    assert np.allclose(along.std(axis=(0, 1)), singular[:2] / count**0.5, rtol=1e-3)
    # The first axis runs along the longer side.
    assert along[..., 0].std(axis=0).max() < 1e-3 * size


def test_the_default_map_has_five_root_rows_units_in_the_ratio_of_the_spreads():
    rows, columns = somsim.fit(CLOUD, epochs=1).layout.grid.shape
    assert rows * columns == pytest.approx(5 * 400**0.5, rel=0.05)
    assert columns / rows == pytest.approx(2, rel=0.15)


# MiniSom 2.3's means as tests/benchmarks/tradeoff.py measures them, with the shapes that it used.
MINISOM = {
    "iris": ((6, 10), 0.265, 0.039),
    "wine": ((7, 10), 1.371, 0.106),
    "breast_cancer": ((9, 13), 2.151, 0.181),
    "diabetes": ((8, 13), 1.335, 0.177),
    "digits": ((14, 15), 3.858, 0.165),
}


@pytest.mark.parametrize("name", MINISOM)
def test_the_default_map_fits_better_than_minisoms_and_is_about_as_ordered(name):
    shape, quantization, topographic = MINISOM[name]
    rows = scale(getattr(datasets, f"load_{name}")().data)
    net = somsim.fit(rows)
    assert net.layout.grid.shape == shape
    assert net.measure("quantization_error", rows) < quantization
    assert net.measure("topographic_error", rows) <= topographic + 0.02


@pytest.mark.parametrize("kind", ["kfm", "gcs", "lbg"])
def test_one_seed_decides_the_whole_table_on_any_number_of_threads(kind):
    rows = RNG.random((40_000, 2))
    size = {"topology": {"shape": [4, 5]}, "epochs": 3} if kind == "kfm" else {"units": 20}
    one, three = (somsim.fit(rows, kind, 5, threads, clusters=4, **size) for threads in (1, 3))
    assert one.assign(rows).equals(three.assign(rows))


@pytest.mark.parametrize("kind", ["kfm", "gcs", "lbg", "gng", "splitting"])
def test_gaps_are_skipped_and_not_taken_for_zeros(kind):
    gapped = np.where(RNG.random(CLOUD.shape) < 0.25, np.nan, CLOUD)
    size = {"topology": {"shape": [4, 4]}} if kind in ("kfm", "splitting") else {"units": 16}
    net, whole = (somsim.fit(rows, kind, seed=1, **size) for rows in (gapped, CLOUD))
    assert np.abs(net.weights - 100).max() <= np.abs(CLOUD - 100).max()
    assert net.measure("quantization_error", CLOUD) < 1.25 * whole.measure(
        "quantization_error", CLOUD
    )
    valued = gapped[~np.isnan(gapped).all(axis=1)]
    squares = np.nansum((valued[:, None] - net.weights) ** 2, axis=2).min(axis=1)
    assert net.measure("mean_squared_error", gapped) == pytest.approx(squares.mean())


@pytest.mark.parametrize("shape", [[4, 8], [1, 8]])
@pytest.mark.parametrize("kind", ["lattice", "hex", "torus"])
def test_every_metric_scores_oblong_and_one_row_maps_with_gaps(kind, shape):
    gapped = np.where(RNG.random(CLOUD.shape) < 0.2, np.nan, CLOUD)
    net = somsim.fit(gapped, topology={"kind": kind, "shape": shape}, epochs=5)
    undefined = set()
    for metric in installed().kinds("metric"):
        try:
            assert np.isfinite(net.measure(metric, gapped))
        except somsim.Undefined:
            undefined.add(metric)
    of_other_tables = {"purity", "accuracy", "prediction_error", "psnr", "noisy_psnr"}
    assert undefined <= of_other_tables | {"tree_search_error", "tour_length", "tour_excess"}


@pytest.mark.parametrize("wrap", [False, True])
def test_a_hexagonal_bubble_of_radius_one_moves_the_winner_and_six_neighbours(wrap):
    weights = RNG.random((24, 2))
    topology = {"kind": "hex", "shape": [4, 6], "wrap": wrap}
    rule = {"neighbourhood": "bubble", "sigma": 1, "rate": 0.5, "signals": 1}
    for winner, around in [
        (8, [2, 3, 7, 9, 14, 15]),
        (0, [1, 5, 6, 11, 18, 23] if wrap else [1, 6]),
    ]:
        net = somsim.fit(weights[[winner]], topology=topology, init=weights, **rule)
        assert np.flatnonzero(cdist(net.weights, weights).diagonal() > 1e-5).tolist() == around


def test_scoring_and_the_table_need_no_rows_by_units_memory():
    rows = RNG.random((50_000, 2))
    net = somsim.fit(rows[:500], topology={"shape": [20, 25]}, epochs=2)

    def answer():
        net.measure("topographic_error", rows)
        return net.assign(rows)["unit"].to_numpy()

    answer()  # Compiling takes memory too.
    tracemalloc.start()
    units = answer()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50_000 * 500
    assert units.dtype == net.winners(rows[:5]).dtype == np.int64


def test_a_saved_network_holds_its_topology_scaling_names_and_training(scenarios, tmp_path):
    topology = {"kind": "hex", "shape": [4, 3], "wrap": True}
    net = somsim.fit(scenarios / "wine.csv", label="cultivar", topology=topology, epochs=4, seed=3)
    net.save(tmp_path / "net.npz")
    back = somsim.load(tmp_path / "net.npz")
    assert np.array_equal(back.weights, net.weights)
    assert np.array_equal(back.layout.distances([0]), net.layout.distances([0]))
    assert (back.columns, back.seed, back.signals) == (net.columns, 3, 4 * 178)
    assert (back.model, back.roles) == (net.model, {"label": "cultivar"})


def test_a_network_file_whose_parts_disagree_is_refused(tmp_path):
    net = somsim.fit(CLOUD, epochs=1)
    net.arrays["labels"] = np.array(["too", "few"])
    net.save(tmp_path / "net.npz")
    with pytest.raises(somsim.SomsimError, match="damaged"):
        somsim.load(tmp_path / "net.npz")
