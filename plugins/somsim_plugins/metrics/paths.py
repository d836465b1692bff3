"""How far apart in the network the two nearest units of a row lie."""

from typing import Annotated, Any

import numpy as np

from somsim.plugin import Array, Layout, Metric, Range, Trial, Undefined
from somsim_plugins.metrics.edges import lengths
from somsim_plugins.metrics.sampling import EXACT_UNITS, PAIRS_AT_ONCE, affordable_origins, sample


class CombinedError(Metric):
    """Kaski and Lagus: the distance to the winner plus the shortest path on to the runner-up."""

    kind = "combined_error"
    needs_runners_up = True

    def measure(self, trial: Trial) -> float:
        trial.require_edges()
        layout, weights, size = trial.layout, trial.weights, len(trial.weights)
        keys, which = np.unique(trial.winners * size + trial.runners_up, return_inverse=True)
        shares = np.bincount(which, trial.row_weights) / trial.hits.sum()
        (a, b), shares = np.divmod(keys[shares > 0], size), shares[shares > 0]
        pieces = layout.pieces()
        if (pieces[a] != pieces[b]).any():
            raise Undefined("some row's two nearest units lie in separate pieces")
        # No detour is shorter than an edge, so only units that are not joined need a search.
        joined = layout.joined(a, b)
        total = shares[joined] @ lengths(weights, a[joined], b[joined])
        if not joined.all():
            graph = layout.adjacency.tocoo()
            graph.data = lengths(weights, graph.row, graph.col)
            detours, kept = _paths(trial, graph.tocsr(), a[~joined], b[~joined])
            total += shares[~joined].sum() * np.average(detours, weights=shares[~joined][kept])
        return trial.mean(np.sqrt(trial.errors)) + total


class TopographicFunction(Metric):
    """Villmann's function: per unit, the neighbours in one space that lie far in the other."""

    kind = "topographic_function"
    needs_runners_up = True

    k: Annotated[int, Range(-(10**6), 10**6)] = 1
    """Above 0, count units with adjacent cells that are more than k steps apart in the network.
    Below 0, count joined units whose cells are more than -k cells apart. 0 adds 1 and -1."""

    def measure(self, trial: Trial) -> float:
        trial.require_edges()
        layout, size = trial.layout, trial.layout.size
        pairs = np.column_stack([trial.winners, trial.runners_up])
        cells = Layout(size, pairs if trial.row_weights is None else pairs[trial.row_weights > 0])
        folds = _farther(trial, cells.edges, layout, max(self.k, 1)) if self.k >= 0 else 0
        tears = _farther(trial, layout.edges, cells, max(-self.k, 1)) if self.k <= 0 else 0
        return 2 * (folds + tears) / size


def _farther(trial: Trial, pairs: Array, layout: Layout, steps: int) -> float:
    """Count the pairs that are more than so many steps apart. A square grid has diagonal steps."""
    a, b = pairs[~layout.joined(*pairs.T)].T
    grid = layout.grid
    if grid is not None and grid.square:
        return (grid.steps(a, b) > steps).sum()
    if steps == 1 or len(a) == 0:
        return len(a)
    return len(a) * (_paths(trial, layout.adjacency, a, b, steps)[0] > steps).mean()


def _paths(
    trial: Trial, graph: Any, a: Array, b: Array, limit: float = np.inf
) -> tuple[Array, Array]:
    """Return the shortest paths of the pairs that start at a sample of `a`, and those pairs."""
    from scipy.sparse.csgraph import dijkstra

    size, starts = graph.shape[0], np.unique(a)
    most = affordable_origins(size, EXACT_UNITS)
    origins = np.sort(starts[sample(trial, len(starts), most, "paths")])
    if len(origins) < len(starts):
        trial.notes.append(f"paths from {len(origins):,} sampled units of {len(starts):,}")
    # The pairs are sorted by `a`, so each origin's are consecutive.
    kept, step, parts = np.flatnonzero(np.isin(a, origins)), max(1, PAIRS_AT_ONCE // size), []
    rows = origins.searchsorted(a[kept])
    for start in range(0, len(origins), step):
        found = dijkstra(graph, indices=origins[start : start + step], limit=limit)
        some = slice(*rows.searchsorted([start, start + step]))
        parts.append(found[rows[some] - start, b[kept[some]]])
    return np.concatenate(parts), kept
