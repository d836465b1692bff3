"""Every topology, and every stage of its growth, against networkx's generators."""

import itertools
import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from somsim.plugin import Topology, smooth

SIDE = st.integers(1, 9)
HEX_WRAPS = {False: (0, 0), True: (1, 1), "rows": (1, 0), "columns": (0, 1)}


@st.composite
def square_grids(draw):
    """A kind, a shape, and which axes wrap."""
    kind, wraps = draw(
        st.sampled_from(
            [
                ("chain", [False]),
                ("ring", [True]),
                ("cylinder", [False, True]),
                ("torus", [True, True]),
                *[("lattice", [False] * axes) for axes in (1, 2, 3)],
            ]
        )
    )
    return kind, tuple(draw(st.integers(1, (40, 12, 5)[len(wraps) - 1])) for _ in wraps), wraps


def edge_set(graph):
    return {frozenset(edge) for edge in graph.edges if edge[0] != edge[1]}


def generated(shape, wraps):
    """networkx's grid, with its nodes numbered row by row."""
    graph = nx.grid_graph(shape[::-1], periodic=wraps[::-1])
    return nx.convert_node_labels_to_integers(graph, ordering="sorted")


def naive_distances(points, periods):
    """The shortest distance between any two images of the points."""
    shifts = np.array(list(itertools.product(*[{-period, 0, period} for period in periods])))
    steps = points[:, None, None] - points[:, None] + shifts
    return np.linalg.norm(steps, axis=3).min(axis=2)


def hex_distances(shape, wraps):
    points = np.array([(r * 3**0.5 / 2, c + r % 2 / 2) for r, c in np.ndindex(shape)])
    return points, naive_distances(points, np.multiply(wraps, shape) * (3**0.5 / 2, 1))


def shapes_of(topology):
    return [split.layout.grid.shape for split in Topology.parse(topology).splits()]


@settings(max_examples=80)
@given(square_grids())
@example(("torus", (1, 5), [True, True]))
@example(("torus", (2, 2), [True, True]))
@example(("cylinder", (3, 4), [False, True]))
def test_a_square_grid_has_networkxs_edges_and_the_naive_distances(grid):
    kind, shape, wraps = grid
    layout = Topology.parse({"kind": kind, "shape": shape}).layout()
    points = np.array(list(np.ndindex(shape)))
    assert edge_set(layout.graph()) == edge_set(generated(shape, wraps))
    assert np.array_equal(layout.positions, points)
    expected = naive_distances(points, np.multiply(wraps, shape))
    np.testing.assert_allclose(layout.distances(np.arange(layout.size)), expected)


@settings(max_examples=80)
@given(SIDE, SIDE, st.sampled_from(list(HEX_WRAPS)))
def test_hexagonal_neighbours_are_exactly_the_units_at_distance_one(rows, columns, wrap):
    wraps = HEX_WRAPS[wrap]
    shape = (rows + rows % 2 * wraps[0], columns)
    layout = Topology.parse({"kind": "hex", "shape": shape, "wrap": wrap}).layout()
    points, expected = hex_distances(shape, wraps)
    np.testing.assert_allclose(layout.positions, points)
    np.testing.assert_allclose(layout.distances(np.arange(layout.size)), expected, atol=1e-12)
    assert edge_set(layout.graph()) == edge_set(nx.Graph(np.isclose(expected, 1)))


@pytest.mark.parametrize(("wrap", "inner"), [(False, 4 * 3), ("columns", 4 * 5), (True, 6 * 5)])
def test_a_hexagonal_unit_off_the_border_has_six_neighbours(wrap, inner):
    graph = Topology.parse({"kind": "hex", "shape": [6, 5], "wrap": wrap}).layout().graph()
    assert nx.degree_histogram(graph)[6:] == [inner]


def test_a_hexagonal_sheet_is_networkxs_triangular_lattice():
    layout = Topology.parse({"kind": "hex", "shape": [4, 5]}).layout()
    graph = nx.convert_node_labels_to_integers(nx.triangular_lattice_graph(3, 8))
    assert nx.is_isomorphic(layout.graph(), graph)


@pytest.mark.parametrize("bits", [1, 2, 5])
def test_a_hypercube_is_networkxs_and_its_distance_counts_bits(bits):
    layout = Topology.parse({"kind": "hypercube", "dimension": bits}).layout()
    graph = nx.convert_node_labels_to_integers(nx.hypercube_graph(bits), ordering="sorted")
    assert edge_set(layout.graph()) == edge_set(graph)
    units = range(2**bits)
    assert layout.distances(units).tolist() == [[(a ^ b).bit_count() for b in units] for a in units]


@given(st.integers(0, 999), st.integers(2, 15))
def test_distance_on_a_graph_is_the_shortest_path(seed, size):
    graph = nx.gnm_random_graph(size, size, seed)
    layout = Topology.parse({"kind": "graph", "edges": graph}).layout()
    assert np.array_equal(layout.distances(np.arange(size)), nx.floyd_warshall_numpy(graph))


@settings(max_examples=80)
@given(square_grids())
def test_each_split_gives_the_next_grid_and_merging_the_copies_gives_the_last(grid):
    kind, shape, wraps = grid
    before, partial = nx.empty_graph(1), []
    sides = (1,) * len(shape)
    for split in Topology.parse({"kind": kind, "shape": shape}).splits():
        graph, grown = split.layout.graph(), split.layout.grid.shape
        assert edge_set(graph) == edge_set(generated(grown, wraps))
        merged = nx.relabel_nodes(graph, dict(enumerate(split.parents)))
        assert set(merged) == set(before)
        assert edge_set(merged) == edge_set(before)
        [axis] = np.flatnonzero(np.subtract(grown, sides))
        partial += [axis] * (grown[axis] != 2 * sides[axis])
        for parent in before:
            original, *copies = np.flatnonzero(split.parents == parent)
            assert len(copies) <= 1
            if copies and split.ahead is not None and split.ahead[parent] >= 0:
                flank = np.flatnonzero(split.parents == split.ahead[parent])[0]
                assert {original, flank} <= set(graph[copies[0]])
        before, sides = graph, grown
    assert sides == shape
    assert len(partial) == len(set(partial))


@given(SIDE, SIDE)
def test_a_hexagonal_sheet_splits_as_a_lattice_and_keeps_its_own_neighbours(rows, columns):
    both = (Topology.parse({"kind": k, "shape": [rows, columns]}) for k in ("hex", "lattice"))
    for ours, square in zip(*(topology.splits() for topology in both), strict=True):
        assert np.array_equal(ours.parents, square.parents)
        _, apart = hex_distances(square.layout.grid.shape, (0, 0))
        assert edge_set(ours.layout.graph()) == edge_set(nx.Graph(np.isclose(apart, 1)))


def test_split_i_of_a_hypercube_sets_bit_i_of_the_copies():
    splits = list(Topology.parse({"kind": "hypercube", "shape": [2] * 5}).splits())
    assert len(splits) == 5
    for i, split in enumerate(splits):
        assert split.parents.tolist() == [*range(2**i)] * 2
        assert nx.is_isomorphic(split.layout.graph(), nx.hypercube_graph(i + 1))


@pytest.mark.parametrize(
    ("shape", "stages"),
    [
        ((4, 4), [(1, 2), (2, 2), (2, 4), (4, 4)]),
        ((2, 8), [(1, 2), (1, 4), (2, 4), (2, 8)]),
        ((2, 2, 4), [(1, 1, 2), (1, 2, 2), (2, 2, 2), (2, 2, 4)]),
        ((20,), [(2,), (4,), (5,), (10,), (20,)]),
        ((7,), [(2,), (4,), (7,)]),
    ],
)
def test_axes_take_turns_and_a_partial_split_comes_as_early_as_it_can(shape, stages):
    assert shapes_of({"kind": "lattice", "shape": shape}) == stages


def test_in_a_partial_split_new_r_copies_old_floor_r_n_over_m():
    *_, last = Topology.parse({"kind": "ring", "shape": [11]}).splits()
    assert last.parents.tolist() == [math.floor(r * 8 / 11) for r in range(11)]


@pytest.mark.parametrize(
    "topology",
    [
        {"kind": "lattice", "shape": [3, 4, 2, 5]},
        {"kind": "torus", "shape": [2, 5]},
        {"kind": "hex", "shape": [6, 5], "wrap": True},
        {"kind": "hypercube", "dimension": 4},
        {"kind": "graph", "edges": [[0, 1], [1, 2], [3, 4]]},
    ],
)
def test_a_bubble_sums_exactly_the_units_within_its_radius(topology):
    layout = Topology.parse(topology).layout()
    values = np.random.default_rng(0).random((layout.size, 2))
    for radius in (0, 1, 2**0.5, 1.5, 2, 9):
        within = layout.distances(np.arange(layout.size)) <= radius
        np.testing.assert_allclose(smooth(layout, "bubble", radius, values), within @ values)
