import numpy as np
import pytest

from somsim.plugin import Distribution


def draw(kind):
    return Distribution.parse(kind).draw(np.random.default_rng(0), 54_000)


def test_a_fills_the_unit_square_evenly():
    counts, *_ = np.histogram2d(*draw("fritzke_a").T, bins=3, range=[(0, 1), (0, 1)])
    assert counts.sum() == 54_000
    assert counts == pytest.approx(np.full((3, 3), 6000), rel=0.05)


def test_the_small_field_of_b_is_a_hundred_times_as_dense():
    signals = draw("fritzke_b")
    small, large = signals[signals[:, 0] < 0.2], signals[signals[:, 0] >= 0.2]
    densities = [len(field) / np.ptp(field, axis=0).prod() for field in (small, large)]
    assert densities[0] / densities[1] == pytest.approx(100, rel=0.03)
    assert np.ptp(large, axis=0) / np.ptp(small, axis=0) == pytest.approx([10, 10], rel=0.01)


def test_the_two_upper_squares_of_c_are_ten_times_as_dense_as_the_seven_lower():
    signals = draw("fritzke_c")
    shares = []
    for level in np.split(signals[signals[:, 1].argsort()], breaks(signals[:, 1])):
        for square in np.split(level[level[:, 0].argsort()], breaks(level[:, 0])):
            assert np.ptp(square, axis=0) == pytest.approx([0.05, 0.05], rel=0.01)
            shares.append(len(square) / 2000)
    assert shares == pytest.approx([1] * 7 + [10] * 2, rel=0.08)


def breaks(values):
    return np.flatnonzero(np.diff(np.sort(values)) > 0.02) + 1
