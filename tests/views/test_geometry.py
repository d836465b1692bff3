import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.path import Path
from scipy.spatial.distance import pdist

from somsim.network.grids import hex_layout, square_layout
from somsim.network.layout import Layout
from somsim.views.axis import Axis
from somsim.views.pictures.net import edge_paths
from somsim.views.plane import Plane
from somsim.views.sheet import Sheet

OPEN = (False, False)


def test_unit_0_is_at_the_top_left_and_odd_rows_of_hexagons_shift_right(network_of):
    square = Sheet.of(network_of(square_layout((2, 3), OPEN)))
    assert square.positions.tolist() == [[0, 0], [1, 0], [2, 0], [0, -1], [1, -1], [2, -1]]
    hexagonal, down = Sheet.of(network_of(hex_layout((2, 2), OPEN))), -(0.75**0.5)
    assert np.allclose(hexagonal.positions, [[0, 0], [1, 0], [0.5, down], [1.5, down]])
    assert (len(square.corners), len(hexagonal.corners)) == (4, 6)


def test_no_cell_hides_another(any_net):
    sheet = Sheet.of(any_net)
    assert pdist(sheet.positions).min(initial=1) >= 2 * sheet.reach - 1e-9


def test_a_raster_shows_at_each_pixel_the_polygon_that_holds_it(any_net):
    sheet = Sheet.of(any_net)
    (left, bottom), (right, top) = sheet.extent
    x, y = (np.arange(151) + 0.5) / 151, (np.arange(139) + 0.5) / 139
    pixels = np.stack(np.meshgrid(left + x * (right - left), top - y * (top - bottom)), axis=-1)
    expected = np.full(pixels.shape[:2], -1)
    for unit, centre in enumerate(sheet.positions):
        inside = Path(centre + sheet.corners).contains_points(pixels.reshape(-1, 2))
        expected.ravel()[inside] = unit
    # Pixels on a border may go either way.
    assert (sheet.raster(151, 139) == expected).mean() > 0.98


def test_borders_are_sides_of_both_cells_and_none_spans_a_wrap(network_of):
    net = network_of(hex_layout((4, 5), (True, True)))
    sheet = Sheet.of(net)
    borders = sheet.borders(net.edges)
    assert len(borders) == len(hex_layout((4, 5), OPEN).edges)
    corners = (sheet.positions[:, None] + sheet.corners).reshape(-1, 2)
    shared = np.isclose(borders.reshape(-1, 1, 2), corners).all(axis=2).sum(axis=1)
    assert shared.min() >= 2


@pytest.mark.parametrize("side", [8, 40])
def test_a_graph_is_laid_out_flat_and_turned_like_its_weights(network_of, side):
    lattice = hex_layout((side, side), OPEN)
    weights = lattice.positions * (1, 2)
    positions = Sheet.of(network_of(Layout(lattice.size, lattice.edges), weights)).positions
    for axis in (0, 1):
        assert np.corrcoef(positions[:, axis], weights[:, 1 - axis])[0, 1] > 0.97


def test_wrapped_edges_do_not_cross_the_picture_but_a_round_ring_is_closed():
    torus = square_layout((6, 8), (True, True))
    paths = edge_paths(torus, torus.positions)
    assert np.linalg.norm(paths[:, 1] - paths[:, 0], axis=1).max() == 1
    ring, angles = square_layout((9,), (True,)), np.arange(9) * 2 * np.pi / 9
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    assert np.array_equal(edge_paths(ring, circle), circle[ring.edges])


@pytest.mark.parametrize("dim", [3, 60])
def test_the_projection_is_the_plane_of_an_svd(dim):
    rng = np.random.default_rng(0)
    rows = 1e6 + rng.normal(size=(40, 3)) * (9, 4, 1) @ np.linalg.qr(rng.normal(size=(dim, 3))).Q.T
    rows += rng.normal(0, 0.1, rows.shape)
    left, spreads, _ = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    plane = Plane.principal(rows)
    assert np.allclose(abs(plane.place(rows)), abs(left * spreads)[:, :2], atol=1e-5)
    assert f"({spreads[0] ** 2 / (spreads**2).sum():.0%} of" in plane.names[0]


@given(st.floats(-1, 1), st.floats(0, 1), st.integers(-90, 90), st.integers(0, 14), st.booleans())
def test_ticks_say_where_they_are_at_any_scale(start, length, power, offset, log):
    values = (np.array([start, start + length]).round(3) + offset * 10**offset / 1e4) * 10.0**power
    axis = Axis.around(values, log_beyond=6 if log else np.inf)
    ticks = axis.ticks()
    assert 1 <= len(set(ticks.values())) == len(ticks) <= 6
    line = np.zeros(100)
    for place, text in axis.ticks(letters=35).items():
        start = 30 + round(35 * axis.fraction(place) - len(text) / 2)
        line[start : start + len(text)] += 1
    assert line.max() <= 1, "two texts collide"
    for place, text in ticks.items():
        factor = 1000 ** ("kMGT".find(text[-1]) + 1)
        said = float(text.replace(",", "").rstrip("kMGT")) * factor
        assert -1e-3 < axis.fraction(place) < 1.001
        assert axis.fraction(said) == pytest.approx(axis.fraction(place), abs=0.01)
