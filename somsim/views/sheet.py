"""Where each unit lies in the pictures of a map. Unit 0 of a grid is at the top left."""

import math
from dataclasses import dataclass, field

import numpy as np

from somsim.arrays import Array
from somsim.network.layout import Grid
from somsim.network.network import Network
from somsim.views.graph_layout import graph_positions
from somsim.views.plane import Plane

_DISC = 32
_GAP = 0.3


@dataclass(eq=False)
class Sheet:
    """A regular polygon around each unit. Neighbours on a grid lie one step apart."""

    positions: Array
    sides: int
    reach: float = 0.5
    """From the centre of a cell to its sides."""
    note: str = ""
    """How to read it, where that is not plain to see."""
    _rasters: dict[tuple[int, int], Array] = field(default_factory=dict)

    @classmethod
    def of(cls, net: Network) -> "Sheet":
        grid, steps = net.layout.grid, net.layout.positions
        if grid is not None and steps is not None:
            positions, folded = _folded(_tiled(steps))
            note = _grid_note(grid) + " Long lines continue as in a text." * folded
            return cls(positions * (1, -1), 6 if grid.hexagonal else 4, 0.5, note.strip())
        places = Plane.principal(net.scaled_weights).place(net.scaled_weights)
        if len(net.edges):
            note = "A network without a grid is laid out by its edges."
            return cls(graph_positions(net.layout, places), _DISC, 0.42, note)
        note = "The units have no neighbours, and are sorted by their two principal axes."
        return cls(_sorted_into_rows(places), _DISC, 0.46, note)

    @property
    def tiled(self) -> bool:
        """Whether the cells of neighbours touch."""
        return self.sides != _DISC

    @property
    def corners(self) -> Array:
        """(sides, 2): the outline of a cell, around its centre."""
        angles = (np.arange(self.sides) + 0.5) * math.tau / self.sides
        radius = self.reach / math.cos(math.pi / self.sides)
        return radius * np.column_stack([np.cos(angles), np.sin(angles)])

    @property
    def extent(self) -> tuple[Array, Array]:
        """The lower left and the upper right corner of it all."""
        half = self.corners.max(axis=0)
        return self.positions.min(axis=0) - half, self.positions.max(axis=0) + half

    def borders(self, pairs: Array) -> Array:
        """Return the side that each pair of cells shares. Cells across a wrap share none."""
        a, b = self.positions[pairs.T]
        touching = np.hypot(*(b - a).T) < 1.01
        half = (b - a)[:, ::-1] * (-1, 1) * self.reach * math.tan(math.pi / self.sides)
        return np.stack([(a + b) / 2 - half, (a + b) / 2 + half], axis=1)[touching]

    def raster(self, width: int, height: int) -> Array:
        """Return the unit at each pixel of the extent, top row first; -1 where there is none."""
        if (width, height) not in self._rasters:
            self._rasters[width, height] = self._stamped(np.array([width, height]))
        return self._rasters[width, height]

    def _stamped(self, pixels: Array) -> Array:
        low, high = self.extent
        pixel = (high - low) / pixels
        centres = (self.positions - low) / pixel
        around = np.ceil(self.corners.max(axis=0) / pixel - 0.5).astype(np.int64).clip(0)
        x, y = (
            np.floor(centres[:, axis, None]) + np.arange(-around[axis], around[axis] + 1)
            for axis in (0, 1)
        )
        dx = (np.abs(x + 0.5 - centres[:, :1]) * pixel[0])[:, :, None]
        dy = (np.abs(y + 0.5 - centres[:, 1:]) * pixel[1])[:, None, :]
        if self.sides == 4:
            inside = np.maximum(dx, dy) <= self.reach + 1e-9
        elif self.sides == 6:
            inside = np.maximum(dx, (dx + dy * 3**0.5) / 2) <= self.reach + 1e-9
        else:
            inside = np.hypot(dx, dy) <= max(self.reach, np.hypot(*pixel) / 2)
        units, i, j = np.nonzero(inside)
        columns, rows = np.clip([x[units, i], y[units, j]], 0, pixels[:, None] - 1).astype(np.int64)
        raster = np.full(pixels[::-1], -1)
        raster[rows, columns] = units
        return raster[::-1]


def _tiled(steps: Array) -> Array:
    """Lay the last two axes out as rows and columns, and repeat that tile for the others."""
    places = np.zeros((len(steps), 2))
    for depth, along in enumerate(steps.T[::-1]):
        side = places[:, depth % 2]
        side += along if depth < 2 else along * (side.max() + 1 + _GAP * (depth // 2))
    return places


def _grid_note(grid: Grid) -> str:
    if len(grid.shape) > 2:
        return "Each tile holds the last two axes, and the tiles follow the others."
    if grid.periods.all():
        return "Opposite sides are joined." if len(grid.shape) == 2 else "The ends are joined."
    if grid.periods.any():
        return "Top and bottom are joined." if grid.periods[0] else "Left and right are joined."
    return ""


def _folded(places: Array) -> tuple[Array, bool]:
    """Break a long strip like a line of text, so that its cells stay large enough to see."""
    spans = places.max(axis=0) + 1
    long = int(spans.argmax())
    pitch = spans[1 - long] + 2 * _GAP
    if spans[long] > max(32, 8 * spans[1 - long]):
        length = 10 * math.ceil(math.sqrt(spans[long] * pitch * 1.5) / 10)
        lines, places[:, long] = np.divmod(places[:, long], length)
        places[:, 1 - long] += lines * pitch
        return places, True
    return places, False


def _sorted_into_rows(places: Array) -> Array:
    """Give units that have no neighbours a cell each, similar ones near each other."""
    count = len(places)
    across = math.ceil(math.sqrt(count))
    rows = np.argsort(np.argsort(-places[:, 1], kind="stable")) // across
    columns = np.argsort(np.lexsort((places[:, 0], rows))) % across
    return np.column_stack([columns, -rows]).astype(np.float64)
