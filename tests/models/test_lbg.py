import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import somsim

DIRECTIONS = ["variance", "random", "common", "midpoint", "toward"]


def squared_distances(data, weights):
    return np.nansum((data[:, None] - weights) ** 2, axis=2)


def summed_error(data, net):
    return squared_distances(data, net.weights).min(axis=1).sum()


@pytest.fixture(scope="module")
def skewed():
    return np.random.default_rng(0).lognormal(size=(1500, 3))


@given(
    st.integers(0, 2**32),
    st.integers(1, 40),
    st.integers(1, 4),
    st.sampled_from(["ranked", "doubling"]),
    st.sampled_from(DIRECTIONS),
    st.sampled_from([(0, 1), (1e9, 1), (0, 1e-30), (0, 1e30)]),
)
def test_every_size_up_to_the_distinct_rows_is_delivered_without_an_empty_cell(
    seed, units, dim, growth, direction, place
):
    offset, scale = place
    data = offset + scale * np.random.default_rng(seed).integers(0, 6, (60, dim))
    units = min(units, len(np.unique(data, axis=0)))
    net = somsim.fit(data, "lbg", seed, units=units, growth=growth, direction=direction)
    assert len(net.weights) == units
    assert len(np.unique(squared_distances(data, net.weights).argmin(axis=1))) == units


def test_more_units_than_distinct_rows_are_refused():
    with pytest.raises(somsim.SomsimError, match="units: 4 is more than the 3 distinct rows"):
        somsim.fit([[0.0], [-0.0], [1], [1], [2], [np.nan]], "lbg", units=4)


@pytest.mark.parametrize("growth", ["ranked", "doubling"])
@pytest.mark.parametrize("gaps", [0, 0.1])
def test_units_end_at_the_centroids_of_their_cells(skewed, growth, gaps):
    data = skewed.copy()
    data[:, 1:][np.random.default_rng(1).random((len(data), 2)) < gaps] = np.nan
    net = somsim.fit(data, "lbg", 1, units=11, growth=growth, tolerance=0)
    winners = squared_distances(data, net.weights).argmin(axis=1)
    centroids = [np.nanmean(data[winners == unit], axis=0) for unit in range(11)]
    np.testing.assert_allclose(net.weights, centroids, rtol=1e-6)


def test_a_gaussian_gets_the_levels_of_the_lloyd_max_quantiser():
    data = np.random.default_rng(0).normal(size=(100_000, 1))
    levels = np.sort(somsim.fit(data, "lbg", 1, units=4).weights.ravel())
    np.testing.assert_allclose(levels, [-1.510, -0.4528, 0.4528, 1.510], atol=0.02)


def test_relocation_lowers_the_error(skewed):
    without, with_it = (somsim.fit(skewed, "lbg", 1, units=60, relocations=n) for n in (0, 20))
    assert summed_error(skewed, with_it) < 0.99 * summed_error(skewed, without)


@pytest.mark.parametrize(
    ("name", "units", "best"),
    [("s1", 15, 8.91765e12), ("s3", 15, 1.68896e13), ("a1", 20, 1.21463e10)],
)
def test_the_default_is_within_one_percent_of_the_best_known_error(reference, name, units, best):
    data = np.loadtxt(reference / "clusters" / f"{name}.data")
    for seed in range(4):
        assert summed_error(data, somsim.fit(data, "lbg", seed, units=units)) < 1.01 * best


@pytest.mark.parametrize("units", [16, 11])
def test_doubling_joins_the_units_whose_numbers_differ_in_one_bit(skewed, units):
    net = somsim.fit(skewed, "lbg", 1, units=units, growth="doubling")
    pairs = [[a, b] for a in range(units) for b in range(a, units) if (a ^ b).bit_count() == 1]
    assert net.edges.tolist() == pairs


def test_with_a_common_offset_each_bit_halves_its_ancestors_cell():
    data = np.linspace(0, 8, 4000)[:, None]
    net = somsim.fit(data, "lbg", 1, units=8, growth="doubling", direction="common")
    place = net.weights.ravel().astype(int)
    halves = [[place[unit] >> (2 - bit) & 1 for unit in range(8)] for bit in range(3)]
    for bit, half in enumerate(halves):
        assert [side ^ half[0] for side in half] == [unit >> bit & 1 for unit in range(8)]


@pytest.mark.parametrize("units", [16, 11, 1])
def test_the_tree_of_a_saved_network_searches_and_decodes_as_its_definition_says(
    skewed, units, tmp_path
):
    somsim.fit(skewed, "lbg", 1, units=units, growth="doubling", scale="range").save(tmp_path / "n")
    net = somsim.load(tmp_path / "n")
    winners, reached = net.winners(skewed), np.zeros(len(skewed), int)
    for bits in range(net.tree.bits + 1):
        size = min(2**bits, units)
        means = np.array([skewed[winners % 2**bits == u].mean(axis=0) for u in range(size)])
        np.testing.assert_allclose(net.tree.decode(winners, bits), means[winners % 2**bits], 0.01)
        level = net.tree.decode(np.arange(size), bits)
        distances = squared_distances(net.scaling.apply(skewed), net.scaling.apply(level))
        children = np.arange(size) % max(2**bits // 2, 1) == reached[:, None]
        reached = np.where(children, distances, np.inf).argmin(axis=1)
        error = distances[np.arange(len(skewed)), reached].mean()
        assert net.measure("tree_search_error", skewed, bits=bits) == pytest.approx(error)
    assert (net.tree.search(skewed) == reached).all()
    assert net.tree.search([[np.nan] * 3]).tolist() == [-1]


def test_a_ranked_codebook_says_why_it_has_no_tree(skewed):
    with pytest.raises(somsim.Undefined, match="doubling"):
        somsim.fit(skewed, "lbg", 1, units=4).measure("tree_search_error", skewed)
