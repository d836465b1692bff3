"""Where a network's units lie relative to each other, as plain arrays."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from somsim.arrays import Array

if TYPE_CHECKING:
    import networkx

# A graph of up to so many units keeps the hops between them, in 32 MB.
_TABLED = 4096


@dataclass(frozen=True, eq=False)
class Grid:
    """Units on whole-numbered cells, whose distances need no units x units table.

    The squared distance is the sum over the axes of `squared_steps` times the squared difference
    in cells, taken the short way round where an axis has a period. A hexagonal map's columns are
    half steps, so its squared steps are 3/4 and 1/4 and every squared distance is exact.
    """

    shape: tuple[int, ...]
    """The units along each axis. They are numbered with the last axis fastest."""
    cells: Array
    """(units, axes), integers from 0."""
    squared_steps: Array
    periods: Array
    """In cells; 0 where an axis does not wrap."""
    hamming: bool = False
    """The distance is that sum itself, not its root."""

    @cached_property
    def hexagonal(self) -> bool:
        return bool((self.squared_steps != 1).any())

    @property
    def square(self) -> bool:
        """Whether units also have diagonal neighbours."""
        return not (self.hexagonal or self.hamming)

    def offsets(self, a: Any, b: Any) -> Array:
        """Return the cells between units `a` and `b` along each axis."""
        apart = np.abs(self.cells[a] - self.cells[b])
        return np.where(self.periods > 0, np.minimum(apart, self.periods - apart), apart)

    def steps(self, a: Array, b: Array) -> Array:
        """Return the largest of the offsets: the steps between units if diagonal ones count."""
        most = np.zeros(len(a), np.int32)
        # An axis at a time, since numpy is slow along a short last axis.
        for cells, period in zip(self.cells.T.astype(np.int32), self.periods.tolist(), strict=True):
            apart = np.abs(cells.take(a) - cells.take(b))
            np.maximum(most, np.minimum(apart, int(period) - apart) if period else apart, out=most)
        return most

    def distance(self, a: Any, b: Any) -> Array:
        total = self.offsets(a, b) ** 2 @ self.squared_steps
        return total if self.hamming else np.sqrt(total)


@dataclass(frozen=True, eq=False)
class Layout:
    """The one source of positions, distances and adjacency for training, metrics and pictures.

    Without a grid, the distance between two units is the number of edges between them.
    """

    size: int
    edges: Array = field(default_factory=lambda: np.empty((0, 2), np.int64))
    """(edges, 2). Any order and repeats are accepted; they are kept sorted, low unit first."""
    grid: Grid | None = None
    kind: str = "graph"

    def __post_init__(self) -> None:
        a, b = np.asarray(self.edges, np.int64).reshape(-1, 2).T
        if len(a) and not 0 <= min(a.min(), b.min()) <= max(a.max(), b.max()) < self.size:
            raise ValueError(f"an edge names a unit outside 0 to {self.size - 1}")
        keys = np.sort((np.minimum(a, b) * self.size + np.maximum(a, b))[a != b])
        keys = keys[np.diff(keys, prepend=-1) > 0]
        object.__setattr__(self, "edges", np.column_stack(np.divmod(keys, self.size)))

    @property
    def positions(self) -> Array | None:
        """(units, axes) in the order of the shape, so row before column; None without a grid."""
        return None if self.grid is None else self.grid.cells * np.sqrt(self.grid.squared_steps)

    @cached_property
    def adjacency(self) -> Any:
        """The edges as a symmetric scipy CSR matrix."""
        from scipy.sparse import csr_array

        ends = np.concatenate([self.edges, self.edges[:, ::-1]]).astype(np.int32)
        return csr_array((np.ones(len(ends)), tuple(ends.T)), shape=(self.size, self.size))

    def graph(self) -> "networkx.Graph":
        import networkx

        graph = networkx.empty_graph(self.size)
        graph.add_edges_from(self.edges.tolist())
        return graph

    def distances(self, units: Any, targets: Any = slice(None)) -> Array:
        """Return (units, targets) distances in the network; infinite between separate pieces."""
        if self.grid is not None:
            return self.grid.distance(np.asarray(units)[:, None], targets)
        from scipy.sparse.csgraph import dijkstra

        return dijkstra(self.adjacency, indices=units, unweighted=True)[:, targets]

    def hops(self, units: Array) -> Array:
        """Return a graph's `distances` as whole numbers, and `size` between separate pieces."""
        return self._hops[units] if self.size <= _TABLED else self._count_hops(units)

    @cached_property
    def _hops(self) -> Array:
        parts = np.array_split(np.arange(self.size), self.size // 256 + 1)
        return np.vstack([self._count_hops(units).astype(np.int16) for units in parts])

    def _count_hops(self, units: Array) -> Array:
        return np.minimum(self.distances(units), self.size).astype(np.intp)

    def joined(self, a: Array, b: Array) -> Array:
        """Tell for each pair of units whether an edge joins them."""
        keys = np.append(self.edges[:, 0] * self.size + self.edges[:, 1], self.size**2)
        wanted = np.minimum(a, b) * self.size + np.maximum(a, b)
        return keys[np.searchsorted(keys, wanted)] == wanted

    def pieces(self) -> Array:
        """Return the number of each unit's connected piece, in order of their first units."""
        from scipy.sparse.csgraph import connected_components

        return connected_components(self.adjacency, directed=False)[1].astype(np.int64)
