"""The net over its data: units where their weights are, joined to their neighbours."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from somsim.arrays import Array
from somsim.errors import SomsimError, Undefined
from somsim.network.grids import square_layout
from somsim.network.layout import Layout
from somsim.network.network import Network
from somsim.views.axis import Axis
from somsim.views.colours import CLASSES, EDGE, FAINT, INK, MUTED, SIGNAL, UNIT, class_colour
from somsim.views.panel import SIDE, Dots, Lines, Mark, Panel, scattered
from somsim.views.pictures.picture import Picture, by_unit
from somsim.views.plane import Plane, column_numbers
from somsim.views.subject import DOTS, Sample, Subject
from somsim.views.wording import counted

GRID_LINES = 50
MOST_EDGES = 30_000


def net_picture(
    subject: Subject,
    voronoi: bool = False,
    columns: Sequence[str | int] | None = None,
    dots: int = DOTS,
) -> Picture:
    net, sample = subject.net, subject.sample(dots)
    viewport = Viewport.of(net, sample.signals, columns)
    panel, notes = viewport.panel(net, sample)
    if voronoi:
        panel.marks.insert(-3, Lines(_voronoi(net, sample, viewport.plane), MUTED, 0.4, 0.8))
    if subject.table is not None and len(sample.signals) < sample.total:
        notes.append(f"The dots are a sample of {len(sample.signals):,} of {sample.total:,} rows.")
    return Picture([panel], by_unit(viewport.units(net), {}), notes)


class Viewport(NamedTuple):
    """A plane and the part of it that is shown. The frames of a film share one."""

    plane: Plane
    seen: Array
    """The lower left and the upper right corner of all that must fit."""

    @classmethod
    def of(
        cls, net: Network, signals: Array, columns: Sequence[str | int] | None = None
    ) -> "Viewport":
        dim = net.dim
        if columns is not None:
            if len(chosen := column_numbers(net, columns)) != 2:
                raise SomsimError(f"columns: the net is drawn over two, not {len(chosen)}")
            plane = Plane.of_columns(net, chosen)
        elif dim == 1:
            names = (net.column_names[0], "unit" if net.layout.grid else "rank of the unit")
            plane = Plane(lambda rows: _as_rug(net.scaling.invert(rows)[:, 0]), names, False)
        elif dim == 2:
            plane = Plane.of_columns(net, [0, 1])
        else:
            plane = Plane.principal(signals if len(signals) > 2 else net.scaled_weights)
        return cls(plane, np.empty((0, 2))).holding(net, signals)

    def holding(self, net: Network, signals: Array) -> "Viewport":
        """Return a viewport that shows these too."""
        points = np.vstack([self.seen, self.units(net), _complete(self.plane.place(signals))])
        return self._replace(seen=np.array([points.min(axis=0), points.max(axis=0)]))

    def units(self, net: Network) -> Array:
        points = self.plane.place(net.scaled_weights)
        if net.dim == 1:
            ranks = points[:, 0].argsort().argsort()
            points[:, 1] = np.arange(len(points)) if net.layout.grid else ranks
        return points

    def panel(
        self, net: Network, sample: Sample, grid_lines: int = GRID_LINES
    ) -> tuple[Panel, list[str]]:
        """Return the panel, and what it leaves out."""
        units, layout, notes = self.units(net), net.layout, []
        if (coarse := _coarse(layout, grid_lines)) is not None:
            notes.append(f"The grid is drawn through {len(coarse[0]):,} of {len(units):,} units.")
            units, layout = units[coarse[0]], coarse[1]
        if max(len(layout.edges), len(units)) > MOST_EDGES:
            units = units[:: -(-len(units) // DOTS)]
            layout = Layout(len(units))
            notes = [f"Of {net.layout.size:,} units {len(units):,} are drawn, without edges."]
        marks, legend = _signals(self.plane.place(sample.signals), sample.labels)
        marks += self._net_marks(layout, units, INK if legend else UNIT)
        x, y = (Axis.around(self.seen[:, n], self.plane.names[n]) for n in (0, 1))
        panel = Panel(_title(net), marks, x, y, legend=legend)
        if self.plane.true_shape and 0.1 < y.span / x.span < 10:
            shape = float(np.clip(y.span / x.span, 0.55, 1))
            width = max(x.span, y.span / shape)
            panel.x, panel.y = x.widened(width), y.widened(width * shape)
            panel.size, panel.true_shape = (SIDE, SIDE * shape), True
        return panel, notes

    def _net_marks(self, layout: Layout, units: Array, colour: str) -> list[Mark]:
        """Return the edges, the crowded units and the others. The more, the finer they are."""
        a, b = (units * SIDE / (np.ptp(self.seen, axis=0) + 1e-300))[layout.edges.T]
        lengths = np.hypot(*(a - b).T)
        width = float(np.clip(3 / (lengths.sum() / SIDE + 1) ** 0.5, 0.2, 0.8))
        # Without edges, units must stand out alone.
        size = float(np.clip((32 if len(lengths) else 50) / len(units) ** 0.5, 0.8, 6))
        crowded = np.isin(np.arange(len(units)), layout.edges[lengths < 2.5 * size])
        return [
            Lines(edge_paths(layout, units), EDGE, width, 0.85),
            Dots(units[crowded], colour, max(size / 2, 0.8)),
            Dots(units[~crowded], colour, size),
        ]


def edge_paths(layout: Layout, points: Array) -> Array:
    """Return (lines, 2, 2). An edge of a wrap that would cross the picture becomes two stubs."""
    paths, grid = points[layout.edges], layout.grid
    if grid is None or not grid.periods.any() or len(paths) == 0:
        return paths
    a, b = grid.cells[layout.edges.T]
    wraps = (np.abs(a - b) != grid.offsets(*layout.edges.T)).any(axis=1)
    steps = paths[:, 1] - paths[:, 0]
    lengths = np.hypot(*(steps / (np.ptp(points, axis=0) + 1e-300)).T)
    crossing = wraps & (lengths > max(1.5 * lengths[~wraps].max(initial=0), 0.25))
    stubs = steps[crossing] / lengths[crossing, None] * 0.03
    starts, ends = paths[crossing].swapaxes(0, 1)
    pairs = ([starts, starts - stubs], [ends, ends + stubs])
    return np.concatenate([paths[~crossing], *(np.stack(pair, axis=1) for pair in pairs)])


def _coarse(layout: Layout, lines: int) -> tuple[Array, Layout] | None:
    """Return some units of a grid that is too fine to see, and the lattice through them."""
    grid = layout.grid
    if grid is None or sum(side > 1 for side in grid.shape) < 2 or layout.size <= lines**2:
        return None
    counts = [math.ceil(side / math.ceil(side / lines)) for side in grid.shape]
    kept = [
        np.linspace(0, s - 1, c).round().astype(int)
        for s, c in zip(grid.shape, counts, strict=True)
    ]
    units = np.arange(layout.size).reshape(grid.shape)[np.ix_(*kept)]
    if units.size == layout.size:
        return None
    return units.ravel(), square_layout(units.shape, tuple(grid.periods > 0))


def _signals(points: Array, labels: Array | None) -> tuple[list[Mark], dict[str, str]]:
    size = float(np.clip(60 / (len(points) + 1) ** 0.45, 1.4, 4.5))
    names = [] if labels is None else sorted(set(labels) - {""})
    if not 0 < len(names) <= len(CLASSES):
        return [Dots(_complete(points), SIGNAL, size, 0.75 if len(points) < 1000 else 0.55)], {}
    legend = {name: class_colour(number) for number, name in enumerate(names)}
    colours = {"": FAINT} | legend
    return [Dots(_complete(points[labels == n]), c, size, 0.7) for n, c in colours.items()], legend


def _complete(points: Array) -> Array:
    return points[np.isfinite(points).all(axis=1)]


def _as_rug(values: Array) -> Array:
    """Spread values of one coordinate over a band below unit 0."""
    return np.column_stack([values, -1 - 2 * scattered(len(values))])


def _title(net: Network) -> str:
    layout = net.layout
    sides = layout.grid.shape if layout.grid else ()
    shape = " \N{MULTIPLICATION SIGN} ".join(map(str, sides))
    if 1 < len(sides) < 5 and layout.kind != "hypercube":
        size = f"{shape} {layout.kind}"
    else:
        size = f"{layout.kind} of " * bool(sides) + counted(layout.size, "unit")
    return f"{net.model['kind']}, {size}" if "kind" in net.model else size


def _voronoi(net: Network, sample: Sample, plane: Plane) -> Array:
    """Return the borders between the units' cells, which are straight in the training space."""
    weights = net.scaled_weights
    if weights.shape[1] != 2:
        raise Undefined(f"Voronoi cells are drawn in 2 dimensions, not in {weights.shape[1]}")
    from scipy.spatial import Voronoi

    points = np.vstack([weights, _complete(sample.signals)])
    centre, span = points.mean(axis=0), np.ptp(points, axis=0).max() or 1.0
    # Four far points close the outer cells, well outside the picture.
    far = 5.0 * np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
    cells = Voronoi(np.vstack([(weights - centre) / span, far]))
    ridges = np.array(cells.ridge_vertices)[(cells.ridge_points < len(weights)).all(axis=1)]
    a, b = (cells.vertices * span + centre)[ridges.T]
    # Drawn in pieces, since a transform such as the logarithm bends them.
    along = np.linspace(0, 1, 2 if len(ridges) > 2000 else 16)[:, None]
    paths = a[:, None] + along * (b - a)[:, None]
    with np.errstate(over="ignore"):
        return plane.place(paths.reshape(-1, 2)).reshape(paths.shape)
