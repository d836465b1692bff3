"""Each metric against a twin that follows its definition pair by pair."""

import itertools

import networkx as nx
import numpy as np
import pytest
from scipy.stats import entropy

from somsim import Network, Undefined
from somsim.engine.scoring import score
from somsim.plugin import Layout, Metric, Rows, Trial, hex_layout, square_layout
from somsim.signals.scaling import Scaling
from somsim_plugins.metrics import paths

LAYOUTS = {
    "lattice": square_layout((3, 5), (False, False)),
    "torus": square_layout((4, 5), (True, True)),
    "hex": hex_layout((4, 4), (False, False)),
    "graph": Layout(14, list(nx.connected_watts_strogatz_graph(14, 3, 0.4, seed=1).edges)),
}


def trial_of(weights, layout, rows, row_weights=None):
    net = Network(np.array(weights, float), layout, Scaling.none(np.shape(weights)[1]), seed=1)
    return Trial(net, Rows(rows, row_weights))


def value(trial, kind, **options):
    return Metric.parse({"kind": kind, **options}).measure(trial)


class Case:
    """A random network far from the origin, and naive tables of all its distances."""

    def __init__(self, layout, messy):
        rng = np.random.default_rng(1)
        self.layout, self.weights = layout, 1000 + rng.random((layout.size, 3))
        rows, masses = 1000 + rng.random((40, 3)), np.ones(40)
        if messy:
            rows[rng.random(rows.shape) < 0.25], rows[7] = np.nan, np.nan
            masses = rng.integers(0, 4, 40) / 2
        self.trial = trial_of(self.weights, layout, rows, masses if messy else None)
        kept = ~np.isnan(rows).all(axis=1) & (masses > 0)
        self.rows, self.masses = rows[kept], masses[kept]
        self.squares = np.nansum((self.rows[:, None] - self.weights) ** 2, axis=2)
        self.first, self.second = self.squares.argsort(axis=1).T[:2]
        self.grid = layout.distances(np.arange(layout.size))
        self.along = self.grid[np.ix_(self.first, self.first)]
        steps = np.ma.masked_invalid(self.rows[:, None] - self.rows)
        self.apart = np.sqrt(3 * (steps**2).mean(axis=2).filled(np.inf))

    def mean(self, values):
        return pytest.approx(np.average(values, weights=self.masses), rel=1e-9)


@pytest.fixture(
    params=itertools.product(LAYOUTS, ["clean", "gaps and row weights"]),
    ids=" ".join,
    scope="module",
)
def case(request):
    return Case(LAYOUTS[request.param[0]], request.param[1] != "clean")


def test_trustworthiness_and_preservation_agree_with_scikit_learn():
    from sklearn.manifold import trustworthiness

    # All differences among these places are distinct, so there are no ties on the chain.
    places = np.array([2 * 23 * i + i * i % 23 for i in range(23)])
    rows = np.random.default_rng(0).random((23, 3)) + places[:, None] / 500
    weights = np.full((places[-1] + 1, 3), 99.0)
    weights[places] = rows
    trial = trial_of(weights, square_layout((len(weights),), (False,)), rows)
    chain = places[:, None].astype(float)
    for k in (1, 5, 11):
        trust = trustworthiness(rows, chain, n_neighbors=k)
        kept = trustworthiness(chain, rows, n_neighbors=k)
        assert trust != kept
        assert value(trial, "trustworthiness", neighbours=k) == pytest.approx(trust, rel=1e-12)
        preserved = value(trial, "neighbourhood_preservation", neighbours=k)
        assert preserved == pytest.approx(kept, rel=1e-12)


@pytest.mark.parametrize("kind", ["trustworthiness", "neighbourhood_preservation"])
def test_tied_rows_count_as_the_mean_over_their_possible_ranks(case, kind):
    near, ranked = (case.along, case.apart)[:: 1 if kind == "trustworthiness" else -1]
    n, k = len(near), 4

    def ranks(distances, i, j):
        others = np.delete(distances[i], i)
        return np.arange((others < distances[i, j]).sum(), (others <= distances[i, j]).sum()) + 1

    def penalty(i, j):
        return (ranks(near, i, j) <= k).mean() * (ranks(ranked, i, j) - k).clip(0).mean()

    sums = np.array([sum(penalty(i, j) for j in range(n) if j != i) for i in range(n)])
    expected = 1 - 2 * sums / (k * (2 * n - 3 * k - 1))
    assert value(case.trial, kind, neighbours=k) == case.mean(expected)


def test_kruskal_shepard_error_compares_all_pairs(case):
    pairs = np.isfinite(case.apart) & ~np.eye(len(case.rows), dtype=bool)
    apart, along = case.apart[pairs], case.along[pairs]
    squares = (apart / apart.max() - along / along.max()) ** 2
    expected = np.average(squares, weights=np.outer(case.masses, case.masses)[pairs])
    assert value(case.trial, "kruskal_shepard_error") == pytest.approx(expected)


def test_combined_error_walks_the_edges_to_the_runner_up(case):
    def length(a, b, _):
        return np.linalg.norm(case.weights[a] - case.weights[b])

    walks = dict(nx.shortest_path_length(case.layout.graph(), weight=length))
    on = [walks[a][b] for a, b in zip(case.first, case.second, strict=True)]
    assert value(case.trial, "combined_error") == case.mean(np.sqrt(case.squares.min(axis=1)) + on)


def test_the_topographic_function_counts_far_neighbours_both_ways(case):
    network, cells = case.layout.graph(), nx.empty_graph(case.layout.size)
    cells.add_edges_from(zip(case.first, case.second, strict=True))
    steps = network.copy()
    if case.layout.kind == "lattice":
        steps.add_edges_from(np.argwhere(case.grid < 1.5))

    def far(neighbours, space, k):
        within = dict(nx.all_pairs_shortest_path_length(space, k))
        return np.mean([sum(b not in within[a] for b in neighbours[a]) for a in neighbours])

    expected = {k: far(cells, steps, k) for k in (1, 2, 3)}
    expected |= {-k: far(network, cells, k) for k in (1, 2, 3)}
    expected[0] = expected[1] + expected[-1]
    found = {k: value(case.trial, "topographic_function", k=k) for k in expected}
    assert found == pytest.approx(expected) and expected[0] > 0


def test_distortion_weighs_every_unit_by_the_neighbourhood(case):
    g = case.grid[case.first]
    gaussian, bubble = (case.squares * np.exp(-(g**2) / 4.5)), case.squares * (g <= 2)
    assert value(case.trial, "distortion", sigma=1.5) == case.mean(gaussian.sum(axis=1))
    found = value(case.trial, "distortion", sigma=2, neighbourhood="bubble")
    assert found == case.mean(bubble.sum(axis=1))


def test_hit_entropy_is_in_bits(case):
    expected = entropy(np.bincount(case.first, case.masses), base=2)
    assert value(case.trial, "hit_entropy") == pytest.approx(expected)


def test_large_inputs_are_sampled_near_the_exact_value_and_say_so(monkeypatch):
    rng = np.random.default_rng(2)
    layout = hex_layout((15, 15), (False, False))
    weights = layout.positions / 14 + rng.normal(0, 0.08, (225, 2))
    trial = trial_of(weights, layout, rng.random((1000, 2)))
    on_rows = ["trustworthiness", "neighbourhood_preservation", "kruskal_shepard_error"]
    on_units = (
        Metric.parse("combined_error"),
        Metric.parse({"kind": "topographic_function", "k": 2}),
    )
    exact = score(trial, [*map(Metric.parse, on_rows), *on_units])
    monkeypatch.setattr(paths, "EXACT_UNITS", 100)
    few = [Metric.parse({"kind": kind, "exact_rows": 500}) for kind in on_rows]
    sampled = score(trial, [*few, *on_units])
    assert not exact.notes and all("sampled" in sampled.notes[kind] for kind in exact.values)
    assert sampled.notes["trustworthiness"] == "from 250 sampled rows to 1,000 of 1,000"
    for kind, whole in exact.values.items():
        assert sampled.values[kind] != whole
        assert sampled.values[kind] == pytest.approx(
            whole, rel=0.005 if kind in on_rows[:2] else 0.1
        )


def test_where_there_is_no_value_the_reason_is_given():
    trial = trial_of([[0], [1], [2]], Layout(3, [[0, 1]]), [[0.2], [1.8]])
    with pytest.raises(Undefined, match="separate pieces"):
        value(trial, "combined_error")
    with pytest.raises(Undefined, match="more than 10 rows"):
        value(trial, "trustworthiness")
