"""How well distances between rows agree with the network distances between their winners."""

from collections.abc import Iterator
from typing import Annotated, ClassVar, NamedTuple

import numpy as np

from somsim.kernels import inlined, kernel
from somsim.plugin import Array, Count, Metric, Range, Trial, Undefined
from somsim_plugins.metrics.sampling import affordable_origins, sample

# Above the exact size, the rows that origins are compared with are at most this many times it.
_TARGETS_BEYOND = 20
# The sums of so many origins and rows stay in the first cache.
_ORIGINS, _RUN = 16, 256


class Origin(NamedTuple):
    """One row's distances to all the others."""

    apart: Array
    """In the data; infinite where two rows have no column in common."""
    along: Array
    """In the network; infinite between separate pieces."""
    mass: float
    masses: Array


class RowPairs(Metric):
    """A metric over pairs of rows."""

    exact_rows: Annotated[int, Range(10, 10**6)] = 5000
    """Up to this many rows all pairs count. Above it, about as many pairs are sampled."""

    def _origins(self, trial: Trial) -> Iterator[Origin]:
        trial.require_edges()
        winners, masses = trial.winners, trial.row_weights
        masses = np.ones(len(winners)) if masses is None else masses
        counted = np.flatnonzero(masses)
        most = _TARGETS_BEYOND * self.exact_rows
        chosen = counted[np.sort(sample(trial, len(counted), most, "targets"))]
        rows = trial.rows.take(np.arange(trial.rows.count)[trial.valued][chosen]).signals
        rows, winners, masses = rows.astype(np.float64), winners[chosen], masses[chosen]
        origins = sample(trial, len(rows), affordable_origins(len(rows), self.exact_rows), "rows")
        if len(origins) < len(counted):
            trial.notes.append(
                f"from {len(origins):,} sampled rows to {len(rows):,} of {len(counted):,}"
            )
        origins = origins[np.argsort(winners[origins], kind="stable")]
        unit, (units, places) = -1, np.unique(winners, return_inverse=True)
        for origin, apart in zip(origins, _distances(rows, origins), strict=True):
            if winners[origin] != unit:
                unit = winners[origin]
                along = trial.layout.distances([unit], units)[0][places]
            apart, others, weights = (np.delete(a, origin) for a in (apart, along, masses))
            yield Origin(apart, others, masses[origin], weights)


def _distances(rows: Array, origins: Array) -> Iterator[Array]:
    """Gaps are skipped and the rest scaled up, or rows that share few columns would look near."""
    dim, gaps = rows.shape[1], np.isnan(rows)
    known = (~gaps).astype(np.float32) if gaps.any() else None
    columns = np.zeros((dim + -dim % 4, len(rows)))
    columns[:dim] = rows.T
    for some in np.array_split(origins, -(-len(origins) // _ORIGINS)):
        totals = np.zeros((len(some), len(rows)))
        _add_squares(some, columns, totals)
        if known is not None:
            shared = (known[some] @ known.T).astype(np.float64)
            totals = np.where(shared > 0, totals * (dim / np.maximum(shared, 1)), np.inf)
        yield from np.sqrt(totals)


@kernel(allocates=False)
def _add_squares(origins: Array, columns: Array, totals: Array) -> None:
    """Take four columns at once, since storing a sum costs more than adding to it."""
    for start in range(0, columns.shape[1], _RUN):
        run = slice(start, start + _RUN)
        for j in range(0, len(columns), 4):
            a, b = columns[j, run], columns[j + 1, run]
            c, d = columns[j + 2, run], columns[j + 3, run]
            for i, origin in enumerate(origins):
                total, own = totals[i, run], columns[j : j + 4, origin]
                p, q, r, s = own[0], own[1], own[2], own[3]
                for n in range(len(total)):
                    first = _square(a[n] - p) + _square(b[n] - q)
                    total[n] += first + (_square(c[n] - r) + _square(d[n] - s))


@inlined
def _square(step: float) -> float:
    """A gap, which is NaN, counts 0."""
    square = step * step
    return square if square > 0 else 0.0


class Intrusions(RowPairs):
    """Venna and Kaski's measures: how far down one ranking the other's nearest rows lie."""

    better = "higher"
    nearest_in_network: ClassVar[bool]

    neighbours: Count = 5
    """How many nearest rows make a row's neighbourhood."""

    def measure(self, trial: Trial) -> float:
        k, total, mass = self.neighbours, 0.0, 0.0
        for origin in self._origins(trial):
            rows = len(origin.apart) + 1
            if rows <= 2 * k:
                raise Undefined(f"{k:,} neighbours need more than {2 * k:,} rows")
            spaces = origin.along, origin.apart
            near, ranked = spaces if self.nearest_in_network else spaces[::-1]
            total += origin.mass * _excess(near, ranked, k)
            mass += origin.mass
        return 1 - 2 * total / (mass * k * (2 * rows - 3 * k - 1))


def _excess(near: Array, ranked: Array, k: int) -> float:
    """Sum how far beyond k the k nearest rank, averaged over all ways of breaking ties."""
    last = np.partition(near, k - 1)[k - 1]
    inside, tied = np.flatnonzero(near < last), np.flatnonzero(near == last)
    rising, own = np.sort(ranked), ranked[np.append(inside, tied)]
    before, through = rising.searchsorted(own, "left"), rising.searchsorted(own, "right")
    low, high = np.maximum(before - k, 0), np.maximum(through - k, 0)
    excess = (high * (high + 1) - low * (low + 1)) / (2 * (through - before))
    return excess[: len(inside)].sum() + (k - len(inside)) * excess[len(inside) :].mean()


class Trustworthiness(Intrusions):
    """1 if the rows that are nearest in the network are also nearest in the data."""

    kind = "trustworthiness"
    nearest_in_network = True


class NeighbourhoodPreservation(Intrusions):
    """1 if the rows that are nearest in the data stay nearest in the network."""

    kind = "neighbourhood_preservation"
    nearest_in_network = False


class KruskalShepardError(RowPairs):
    """The mean squared difference of data and network distance, each over its largest value."""

    kind = "kruskal_shepard_error"

    def measure(self, trial: Trial) -> float:
        # The largest distances are known only at the end, so sum the expanded square.
        products, largest, mass, split = np.zeros((2, 2)), np.zeros(2), 0.0, False
        for origin in self._origins(trial):
            both, masses = np.stack([origin.apart, origin.along]), origin.mass * origin.masses
            if not (finite := np.isfinite(both).all(axis=0)).all():
                both, masses, split = both[:, finite], masses[finite], True
            products += np.einsum("ip,jp->ij", both * masses, both)
            largest, mass = np.maximum(largest, both.max(axis=1, initial=0)), mass + masses.sum()
        if not largest.all():
            raise Undefined("no two rows lie apart in both the data and the network")
        if split:
            trial.notes.append("counting only pairs within a piece that share a column")
        scale = np.array([1, -1]) / largest
        return max(scale @ products @ scale / mass, 0.0)
