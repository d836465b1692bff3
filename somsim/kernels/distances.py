"""Squared distances in float64, which alone decide who wins."""

import numpy as np

from somsim.arrays import Array
from somsim.kernels.jit import kernel
from somsim.kernels.vectors import maximum
from somsim.kernels.wide import OCTET, entry, load_octet, octet_total, splat_octet


@kernel(allocates=False, forceinline=True)
def squared_distance(signals: Array, row: int, weights: Array, unit: int) -> float:
    """Sum the squared steps, skipping gaps. Up to 128 columns the order is that of numpy's sum."""
    dim = signals.shape[1]
    signal, weight = row * dim, unit * dim
    whole, error = dim & -OCTET, 0.0
    if whole:
        zero = errors = splat_octet(0.0)
        for octet in range(whole // OCTET):
            j = octet * OCTET
            steps = load_octet(signals, signal + j) - load_octet(weights, weight + j)
            errors = errors + maximum(steps * steps, zero)
        error = octet_total(errors)
    while whole < dim:
        step = entry(signals, signal + whole) - entry(weights, weight + whole)
        error += step * step if step == step else 0.0
        whole += 1
    return error


@kernel(allocates=False, forceinline=True)
def offer(units: Array, errors: Array, row: int, unit: int, error: float) -> None:
    """Let a unit take the first or second place of a row. Offer the units in rising order.

    `units` and `errors` are (places, rows), with -1 and NaN in an empty place.
    """
    row = np.uintp(row)
    if not error >= errors[0, row]:
        unit, units[0, row] = units[0, row], unit
        error, errors[0, row] = errors[0, row], error
        if len(units) > 1:
            units[1, row], errors[1, row] = unit, error
    elif len(units) > 1 and not error >= errors[1, row]:
        units[1, row], errors[1, row] = unit, error


@kernel(allocates=False)
def measure_all(signals: Array, weights: Array, units: Array, errors: Array) -> None:
    """Offer every unit to every row that has a value."""
    for row in range(len(signals)):
        for j in range(signals.shape[1]):
            if signals[row, j] == signals[row, j]:
                for unit in range(len(weights)):
                    offer(units, errors, row, unit, squared_distance(signals, row, weights, unit))
                break
