"""Passes over rows: the winner of each, or what each unit won in sum."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from somsim.arrays import Array
from somsim.kernels.search import Match, search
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
        return Sums(*(None if a is None else a + b for a, b in zip(self, other, strict=True)))  # type: ignore[arg-type]


def match(rows: Rows, weights: Array, second: bool = False) -> Match:
    """Find every row's winner, and with `second` its runner-up."""
    parts = rows.map(partial(_match, np.array(weights, np.float64, order="C"), second))
    return Match(*(None if p[0] is None else np.concatenate(p) for p in zip(*parts, strict=True)))  # type: ignore[arg-type]


def unit_sums(rows: Rows, request: Pass) -> Sums:
    """Make the pass that `request` describes over `rows`."""
    return rows.fold(partial(_sums, request), Sums.merge)


def _match(weights: Array, second: bool, block: Block) -> Match:
    return search(block.signals, weights, second)


def _sums(request: Pass, block: Block) -> Sums:
    weights = np.array(request.weights, np.float64, order="C")
    found = search(block.signals, weights, True)
    won = found.winners >= 0
    winners, signals = found.winners[won], block.signals[won].astype(np.float64)
    mass = np.ones(len(winners)) if block.row_weights is None else block.row_weights[won]

    def total(values: Array) -> Array:
        columns = [np.bincount(winners, mass * c, len(weights)) for c in np.nan_to_num(values).T]
        return np.stack(columns, axis=1)

    counts = np.bincount(winners, mass, len(weights))
    observed = total(signals == signals) if np.isnan(signals).any() else counts[:, None]
    errors = total(np.c_[found.errors, found.runner_up_errors - found.errors][won])
    scatter = None
    if request.directions is not None:
        steps = np.nan_to_num(signals - weights[winners])
        scatter = total(steps * (steps * request.directions[winners]).sum(axis=1, keepdims=True))
    utility = errors[:, 1] if request.utility else None
    return Sums(counts, observed, total(signals), errors[:, 0], utility, scatter)
