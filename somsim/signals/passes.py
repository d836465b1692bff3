"""Passes over rows: the winner of each, or what each unit won in sum."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from somsim.arrays import Array
from somsim.kernels.search import Match, Search
from somsim.kernels.sums import add_observed, add_scatter, add_signals
from somsim.signals.rows import Block, Rows


@dataclass(frozen=True)
class Pass:
    """What a batch learner asks for."""

    weights: Array
    signals: int | None = None
    """Take the next so many signals of the stream, not all rows."""
    errors: bool = True
    """Unset, the pass may skip the errors, and be faster for it."""
    utility: bool = False
    directions: Array | None = None
    """One direction for each unit, to be multiplied by its cell's scatter."""


class Sums(NamedTuple):
    """What each unit won in a pass. Every row counts with its row weight."""

    counts: Array
    """(units,): the rows won."""
    observed: Array
    """The rows won that have a value: (units, dim) with gaps, else (units, 1)."""
    sums: Array
    """(units, dim): the sum of those rows."""
    errors: Array | None = None
    """(units,): their summed squared distance to the unit."""
    utility: Array | None = None
    """(units,): how much that error would grow if they went to their runners-up."""
    scatter: Array | None = None
    """(units, dim): the sum of (x - w) ((x - w) . direction), in which a gap counts as 0."""

    def means(self, otherwise: Array) -> Array:
        """Return each cell's centroid, and `otherwise` where the cell has no value."""
        return np.divide(self.sums, self.observed, out=otherwise.copy(), where=self.observed > 0)

    def merge(self, other: "Sums") -> "Sums":
        """Add `other`, using up this one: a new large array costs a page fault every 4 kB."""
        return Sums(
            *(
                None if a is None else np.add(a, b, out=a if _is_own(a, b) else None)  # type: ignore[arg-type]
                for a, b in zip(self, other, strict=True)
            )
        )


def _is_own(a: Array, b: Array) -> bool:
    return a.flags.owndata and a.flags.writeable and a.shape == b.shape


def match(rows: Rows, weights: Array, second: bool = False) -> Match:
    """Find every row's winner, and with `second` its runner-up."""
    units, errors = _places(rows, weights, second, True)
    return Match(units[0], errors[0], *((units[1], errors[1]) if second else ()))


def winners(rows: Rows, weights: Array) -> Array:
    """Find every row's winner alone, which is faster."""
    return _places(rows, weights, False, False)[0][0]


def unit_sums(rows: Rows, request: Pass) -> Sums:
    """Make the pass that `request` describes over `rows`."""
    measure = request.errors or request.utility
    search = Search(request.weights, rows.count, rows.dim, request.utility, measure, rows.threads)
    directions = request.directions
    if directions is not None:
        directions = np.array(np.broadcast_to(directions, search.weights.shape), float, order="C")
    return rows.fold(partial(_sums, search, directions), Sums.merge)


def _places(rows: Rows, weights: Array, second: bool, measure: bool) -> tuple[Array, Array]:
    search = Search(weights, rows.count, rows.dim, second, measure, rows.threads)
    units = np.empty((1 + second, rows.count), np.int64)
    errors, start = np.empty((1 + second, rows.count * measure)), 0
    for some_units, some_errors in rows.map(partial(_search, search)):
        stop = start + some_units.shape[1]
        units[:, start:stop], errors[:, start:stop], start = some_units, some_errors, stop
    return units, errors


def _search(search: Search, block: Block) -> tuple[Array, Array]:
    return search(block.signals)


def _sums(search: Search, directions: Array | None, block: Block) -> Sums:
    signals, weights, masses = block.signals, search.weights, block.masses
    units, errors = search(signals)
    tallies, sums = np.zeros((3, len(weights))), np.zeros(weights.shape)
    observed, scatter = tallies[0][:, None], None
    if add_signals(signals, masses, units, errors, tallies, sums):
        observed = np.zeros(weights.shape)
        add_observed(signals, masses, units[0], observed)
    if directions is not None:
        scatter = np.zeros(weights.shape)
        add_scatter(signals, masses, units[0], weights, directions, scatter)
    return Sums(
        tallies[0],
        observed,
        sums,
        tallies[1] if search.measure else None,
        tallies[2] if search.second else None,
        scatter,
    )
