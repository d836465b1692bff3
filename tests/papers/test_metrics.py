"""The papers' metrics against naive twins written straight from their definitions."""

import itertools
import math
import tracemalloc

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

import somsim
from somsim.plugin import Layout, Metric, Rows, Trial, hex_layout, square_layout
from somsim.signals.scaling import Scaling
from somsim_plugins.metrics import order

SHEET = square_layout((10, 10), (False, False))
TRIANGLES = hex_layout((10, 10), (False, False))


def trial_of(weights, layout=None, signals=None, row_weights=None, seed=1):
    weights = np.asarray(weights, float)
    layout = layout or Layout(len(weights), kind="none")
    net = somsim.Network(weights, layout, Scaling.none(weights.shape[1]), seed=seed)
    return Trial(net, Rows(weights if signals is None else signals, row_weights))


def measure(kind, trial, **options):
    return Metric.parse({"kind": kind, **options}).measure(trial)


def without_grid(layout):
    return Layout(layout.size, layout.edges)


def random_graph(seed, size):
    """Usually in several pieces, the first of which has at least three units."""
    edges = np.random.default_rng(seed).integers(size, size=(size // 2, 2))
    return Layout(size, np.vstack([edges, [(0, 1), (1, 2)]]))


def hops(layout):
    return dict(nx.all_pairs_shortest_path_length(layout.graph()))


def messy_rows(rng, dim):
    """Rows with gaps, one with no value at all, and their row weights."""
    signals = np.where(rng.random((40, dim)) < 0.2, np.nan, rng.normal(size=(40, dim)))
    signals[3] = np.nan
    return signals, rng.uniform(0.5, 3, 40)


def squared_distances(signals, row_weights, weights):
    valued = ~np.isnan(signals).all(axis=1)
    return np.nansum((signals[valued, None] - weights) ** 2, axis=2), row_weights[valued]


def product_by_definition(weights, network_distances):
    """Average the published formula over every way of breaking the ties in the network."""
    terms = []
    for j, d_a in network_distances.items():
        d_v = {u: math.dist(weights[j], weights[u]) for u in d_a if u != j}
        v = sorted(d_v, key=d_v.get)
        ties = [list(g) for _, g in itertools.groupby(sorted(d_v, key=d_a.get), d_a.get)]
        ways = []
        for groups in itertools.product(*map(itertools.permutations, ties)):
            a = itertools.chain(*groups)
            t = [math.log(d_v[x] / d_v[y] * d_a[x] / d_a[y]) for x, y in zip(a, v, strict=True)]
            ways.append([sum(t[:k]) / (2 * k) for k in range(1, len(t) + 1)])
        terms.extend(np.mean(ways, axis=0))
    return np.mean(terms)


@given(st.integers(0, 999), st.integers(3, 8))
def test_the_product_is_the_mean_over_tie_breaks_within_pieces(seed, size):
    layout, weights = random_graph(seed, size), np.random.default_rng(seed).normal(size=(size, 3))
    found = measure("topographic_product", trial_of(weights, layout))
    assert found == pytest.approx(product_by_definition(weights, hops(layout)), abs=1e-12)


def test_the_product_on_a_grid_uses_euclidean_grid_distance():
    weights, cells = np.random.default_rng(0).normal(size=(9, 2)), list(np.ndindex(3, 3))
    apart = {j: {u: math.dist(a, b) for u, b in enumerate(cells)} for j, a in enumerate(cells)}
    found = measure("topographic_product", trial_of(weights, square_layout((3, 3), (0, 0))))
    assert found == pytest.approx(product_by_definition(weights, apart))


@pytest.mark.parametrize(
    ("positions", "layout", "expected"),
    [
        (SHEET.positions, SHEET, 0),
        (SHEET.positions, without_grid(SHEET), 0.0029),
        (TRIANGLES.positions, without_grid(TRIANGLES), 0.0023),
    ],
)
def test_perfect_lattices_have_their_known_products(positions, layout, expected):
    found = measure("topographic_product", trial_of(positions, layout))
    assert found == pytest.approx(expected, abs=5e-5)


def test_the_product_is_negative_with_too_few_dimensions_and_positive_with_too_many():
    snake = SHEET.positions.reshape(10, 10, 2).copy()
    snake[1::2] = snake[1::2, ::-1]
    chain = square_layout((100,), (False,))
    assert measure("topographic_product", trial_of(snake.reshape(100, 2), chain)) < -0.05
    assert measure("topographic_product", trial_of(chain.positions, SHEET)) > 0.05


@given(st.integers(0, 999), st.integers(3, 30))
def test_global_order_is_spearmans_correlation_within_pieces(seed, size):
    layout = random_graph(seed, size)
    # Whole numbers bring ties among the weight distances too.
    weights = np.random.default_rng(seed).integers(9, size=(size, 2))
    weights[:3] = (0, 0), (1, 0), (3, 3)
    pairs = [
        (apart, np.square(weights[a] - weights[b]).sum())
        for a, row in hops(layout).items()
        for b, apart in row.items()
        if a < b
    ]
    if len({apart for apart, _ in pairs}) > 1:
        found = measure("global_order", trial_of(weights, layout))
        assert found == pytest.approx(spearmanr(pairs).statistic, abs=1e-12)
    else:
        with pytest.raises(somsim.Undefined):
            measure("global_order", trial_of(weights, layout))


@pytest.mark.parametrize("kind", ["topographic_product", "global_order"])
def test_above_the_limit_a_seeded_sample_estimates_the_exact_value(kind, monkeypatch):
    layout = square_layout((20, 30), (False, False))
    weights = layout.positions[:, 1:] + np.random.default_rng(0).normal(size=(600, 1))
    whole = trial_of(weights, layout)
    exact = measure(kind, whole)
    monkeypatch.setattr(order, "EXACT_UNITS", 300)
    trials = [trial_of(weights, layout, seed=seed) for seed in (1, 1, 2)]
    first, again, other = (measure(kind, trial) for trial in trials)
    assert first == again != other
    assert first == pytest.approx(exact, rel=0.05)
    assert not whole.notes
    assert "150 sampled units" in trials[0].notes[0]


def test_the_product_of_a_large_map_needs_no_table_of_all_pairs():
    layout = square_layout((100, 100), (False, False))
    trial = trial_of(layout.positions, layout)
    tracemalloc.start()
    found = measure("topographic_product", trial)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == 0
    assert peak < 40e6


def test_edge_length_and_components_agree_with_networkx():
    graph = nx.disjoint_union_all([nx.complete_graph(7), nx.path_graph(3), nx.empty_graph(1)])
    weights = np.random.default_rng(0).normal(size=(11, 4))
    trial = trial_of(weights, Layout(11, np.array(graph.edges)))
    lengths = [math.dist(weights[a], weights[b]) for a, b in graph.edges]
    assert measure("mean_edge_length", trial) == pytest.approx(np.mean(lengths))
    assert measure("components", trial) == 3


def test_distribution_error_counts_rows_by_their_weights():
    signals = [[0, np.nan], [np.nan, 0.1], [1, 1], [np.nan, np.nan]]
    trial = trial_of([[0, 0], [1, 1], [9, 9]], None, signals, np.array([1.0, 3, 2, 50]))
    assert measure("distribution_error", trial) == pytest.approx(np.std([4, 2, 0]) / 2)


def test_error_after_loss_tends_to_the_mean_over_all_losses():
    rng = np.random.default_rng(0)
    weights, rows = rng.normal(size=(6, 3)), messy_rows(rng, 3)
    errors, mass = squared_distances(*rows, weights)
    each = [
        np.average(errors[:, kept].min(axis=1), weights=mass)
        for kept in itertools.combinations(range(6), 4)
    ]
    trial = trial_of(weights, None, *rows)
    one = measure("error_after_loss", trial, share=1 / 3, draws=1)
    assert np.isclose(each, one).any()
    many = measure("error_after_loss", trial, share=1 / 3, draws=400)
    assert many == pytest.approx(np.mean(each), abs=3 * np.std(each) / 20)
    relative = measure("error_after_loss", trial, share=1 / 3, draws=1, relative=True)
    assert relative == pytest.approx(one / np.average(errors.min(axis=1), weights=mass))


def distortion_by_definition(errors, mass, flip, numbers):
    bits = len(numbers).bit_length() - 1
    flips = np.array([[(a ^ b).bit_count() for b in numbers] for a in numbers])
    chance = flip**flips * (1 - flip) ** (bits - flips)
    return np.average((chance[errors.argmin(axis=1)] * errors).sum(axis=1), weights=mass)


@given(st.integers(0, 999), st.integers(0, 5), st.sampled_from([0, 0.01, 0.3, 1]))
def test_channel_distortion_is_the_expectation_over_received_numbers(seed, bits, flip):
    rng = np.random.default_rng(seed)
    weights, (signals, row_weights) = rng.normal(size=(2**bits, 3)), messy_rows(rng, 3)
    errors, mass = squared_distances(signals, row_weights, weights)
    trial = trial_of(weights + 1e6, None, signals + 1e6, row_weights)
    expected = distortion_by_definition(errors, mass, flip, range(2**bits))
    assert measure("channel_distortion", trial, flip=flip) == pytest.approx(expected)


def test_shuffled_distortion_is_the_mean_over_all_numberings():
    rng = np.random.default_rng(0)
    weights, rows = rng.normal(size=(4, 3)), messy_rows(rng, 3)
    errors, mass = squared_distances(*rows, weights)
    each = [
        distortion_by_definition(errors, mass, 0.1, numbers)
        for numbers in itertools.permutations(range(4))
    ]
    found = measure("channel_distortion", trial_of(weights, None, *rows), flip=0.1, shuffled=True)
    assert found == pytest.approx(np.mean(each))


CHAIN = square_layout((3,), (False,))


@pytest.mark.parametrize(
    ("kind", "weights", "layout", "options", "reason"),
    [
        ("topographic_product", [0, 1, 2], None, {}, "no edges"),
        ("topographic_product", [0, 1, 0], CHAIN, {}, "same weight"),
        ("global_order", [0, 1, 2], None, {}, "no edges"),
        ("global_order", [1, 1, 1], CHAIN, {}, "equally far apart in the data"),
        ("global_order", [0, 1, 3], square_layout((3,), (True,)), {}, "apart in the network"),
        ("mean_edge_length", [0, 1, 2], None, {}, "no edges"),
        ("components", [0, 1, 2], None, {}, "does not join"),
        ("error_after_loss", [0, 1], None, {"share": 0.9}, "no unit would be left"),
        ("error_after_loss", [0, 1], None, {"relative": True}, "no error"),
        ("channel_distortion", [0, 1, 2], CHAIN, {}, "power of two"),
    ],
)
def test_an_undefined_metric_says_why(kind, weights, layout, options, reason):
    with pytest.raises(somsim.Undefined, match=reason):
        measure(kind, trial_of(np.c_[weights], layout), **options)
