"""What each unit won, summed in float64 in the order of the rows."""

import numpy as np

from somsim.arrays import Array
from somsim.kernels.jit import kernel
from somsim.kernels.vectors import multiply_add, store
from somsim.kernels.wide import (
    OCTET,
    entry,
    load_octet,
    octet_total,
    prefetch,
    splat_octet,
    unless_gap,
)


@kernel(allocates=False)
def add_signals(
    signals: Array, row_weights: Array, units: Array, errors: Array, tallies: Array, sums: Array
) -> bool:
    """Add each row to its winner's `sums`, and to its count, error and utility in `tallies`.

    `row_weights` may be empty, for all ones. Tell whether any row that won has a gap.
    """
    rows, dim = signals.shape
    one, gaps, more_gaps = splat_octet(1.0), splat_octet(0.0), 0
    for row in range(rows):
        unit = units[0, row]
        if unit < 0:
            continue
        mass = row_weights[row] if len(row_weights) else 1.0
        tallies[0, unit] += mass
        if errors.shape[1]:
            tallies[1, unit] += mass * errors[0, row]
        if len(units) > 1 and units[1, row] >= 0:
            tallies[2, unit] += mass * (errors[1, row] - errors[0, row])
        masses, j, following = splat_octet(mass), 0, units[0, min(row + 1, rows - 1)] * dim
        while j + OCTET <= dim:
            prefetch(sums, following + j)
            prefetch(signals, (row + 2) * dim + j)
            x, at = load_octet(signals, row * dim + j), unit * dim + j
            store(sums, at, load_octet(sums, at) + unless_gap(x, masses * x))
            gaps = gaps + (one - unless_gap(x, one))
            j += OCTET
        while j < dim:
            value = entry(signals, row * dim + j)
            sums[unit, np.uintp(j)] += mass * value if value == value else 0.0
            more_gaps += value != value
            j += 1
    return octet_total(gaps) + more_gaps > 0


@kernel(allocates=False)
def add_observed(signals: Array, row_weights: Array, winners: Array, observed: Array) -> None:
    """Count, for each unit and column, the rows won that have a value."""
    for row in range(len(signals)):
        if winners[row] >= 0:
            mass = row_weights[row] if len(row_weights) else 1.0
            for j in range(signals.shape[1]):
                observed[winners[row], j] += mass if signals[row, j] == signals[row, j] else 0.0


@kernel(allocates=False)
def add_scatter(
    signals: Array,
    row_weights: Array,
    winners: Array,
    weights: Array,
    directions: Array,
    scatter: Array,
) -> None:
    """Add (x - w) ((x - w) . direction) to each row's winner. A gap counts as 0."""
    rows, dim = signals.shape
    zero, whole = splat_octet(0.0), dim & -OCTET
    for row in range(rows):
        unit = winners[row]
        if unit < 0:
            continue
        source, target, alongs = row * dim, unit * dim, zero
        for j in range(0, whole, OCTET):
            steps = load_octet(signals, source + j) - load_octet(weights, target + j)
            alongs = multiply_add(
                unless_gap(steps, steps), load_octet(directions, target + j), alongs
            )
        along = octet_total(alongs)
        for j in range(whole, dim):
            step = entry(signals, source + j) - entry(weights, target + j)
            along += step * entry(directions, target + j) if step == step else 0.0
        along *= row_weights[row] if len(row_weights) else 1.0
        for j in range(0, whole, OCTET):
            steps = load_octet(signals, source + j) - load_octet(weights, target + j)
            steps = unless_gap(steps, steps * splat_octet(along))
            store(scatter, target + j, load_octet(scatter, target + j) + steps)
        for j in range(whole, dim):
            step = entry(signals, source + j) - entry(weights, target + j)
            scatter[unit, j] += step * along if step == step else 0.0
