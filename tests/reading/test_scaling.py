import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

import somsim
from somsim import SomsimError

RNG = np.random.default_rng(0)
FRAME = pl.DataFrame(
    {"a": RNG.lognormal(size=200), "b": RNG.normal(0, 50, 200), "c": RNG.random(200)}
)
SMALL = {"topology": {"kind": "lattice", "shape": [2, 3]}, "seed": 1}


def by_hand(values):
    return np.c_[np.log(values[:, 0]), np.arcsinh(values[:, 1] / 5), values[:, 2]]


def test_transforms_come_before_the_scale_and_are_stored_for_new_rows(tmp_path):
    net = somsim.fit(FRAME, log="a", arcsinh=["b"], cofactor=5, scale="standard", **SMALL)
    twin = somsim.fit(by_hand(FRAME.to_numpy()), scale="standard", **SMALL)
    assert_allclose(by_hand(net.weights), twin.weights, atol=1e-9)
    net.save(tmp_path / "net.npz")
    loaded, new = somsim.load(tmp_path / "net.npz"), RNG.lognormal(size=(50, 3))
    assert_array_equal(loaded.winners(new), twin.winners(by_hand(new)))
    assert_array_equal(loaded.weights, net.weights)


def test_a_value_without_a_logarithm_is_named_in_training_and_later():
    with pytest.raises(SomsimError, match=r"log: column 'b' holds -.*arcsinh"):
        somsim.fit(FRAME, log=True, **SMALL)
    with pytest.raises(SomsimError, match="log: column 'a' holds 0"):
        somsim.fit(FRAME, log="a", **SMALL).winners([[0, 1, 1]])


def test_the_range_is_checked_after_the_transform():
    huge = np.array([[1e200], [1e150], [1.0]])
    assert np.isfinite(somsim.fit(huge, log=True, **SMALL).weights).all()
    with pytest.raises(SomsimError, match="beyond"):
        somsim.fit(huge, **SMALL)
    with pytest.raises(SomsimError, match="too little to square"):
        somsim.fit(1 / huge[:2], **SMALL)


@pytest.mark.parametrize("options", [SMALL, SMALL | {"signals": 500}])
def test_under_cosine_distance_the_winner_is_at_the_smallest_angle(tmp_path, options):
    values = RNG.normal(size=(300, 5))
    lengths = 2.0 ** RNG.integers(-9, 9, (300, 1))
    np.save(tmp_path / "t.npy", values * lengths)
    somsim.fit(tmp_path / "t.npy", distance="cosine", **options).save(tmp_path / "net.npz")
    net = somsim.load(tmp_path / "net.npz")
    assert_array_equal(net.weights, somsim.fit(values, distance="cosine", **options).weights)
    angles = cdist(values, net.weights, "cosine")
    assert_array_equal(net.winners(values), angles.argmin(axis=1))
    assert net.measure("mean_squared_error", values) == pytest.approx(2 * angles.min(axis=1).mean())
    assert net.winners(np.zeros((1, 5))).tolist() == [-1]


def test_constant_columns_gaps_and_empty_rows_are_reported(cli):
    pl.DataFrame({"a": ["1", "NA", "3", "NA", "5"], "b": ["2", "NA", "2", "2", "2"]}).write_csv(
        "t.csv"
    )
    ended = cli("fit", "t.csv")
    said = " ".join((ended.out + ended.err).split())
    assert ended.status == 0
    assert "of no effect: 'b'" in said
    assert "distances skip: 1" in said
    assert "unit -1: 1" in said


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (np.empty((0, 2)), {}, "no rows"),
        ([[1, np.nan], [2, np.nan]], {}, "column 'x2' has no values"),
        ([[1, np.inf], [2, 3]], {}, "column 'x2' .* infinite"),
        ([[1, np.inf], [2, 3]], {"holdout": 0.5}, "column 'x2' .* infinite"),
        ([[1, 3], [2, np.inf]], {"holdout": 0.5}, "column 'x2' .* infinite"),
        ([[1, 0], [2, 0]], {"row_weights": "x2"}, "weight 0"),
        ([[0, 0]], {"distance": "cosine"}, "no direction"),
        ([[1, 2]], {"log": True, "arcsinh": "x1"}, "not both"),
        ([[1, 2]], {"cofactor": 5}, "cofactor"),
        ([[1, 2]], {"log": "x3"}, "no column 'x3'"),
    ],
)
def test_rows_that_cannot_be_trained_on_are_refused(values, options, message):
    with pytest.raises(SomsimError, match=message):
        somsim.fit(values, **options, **SMALL)


def test_one_row_trains_a_network_that_sits_on_it(tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n1,2\n")
    assert_allclose(somsim.fit(tmp_path / "t.csv", **SMALL).weights, [[1, 2]] * 6)
