"""Squared distances in float64, which alone decide who wins."""

import numpy as np

from somsim.arrays import Array
from somsim.kernels.jit import inlined, kernel
from somsim.kernels.vectors import maximum
from somsim.kernels.wide import OCTET, entry, load_octet, octet_total, splat_octet


@inlined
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


@inlined
def offer(units: Array, errors: Array, first: int, unit: int, error: float) -> None:
    """Let a unit take the place `first` or the one after it. Offer the units in rising order.

    An empty place holds -1 and NaN.
    """
    second = first + np.uintp(1)
    if not error >= errors[first]:
        units[second], errors[second] = units[first], errors[first]
        units[first], errors[first] = unit, error
    elif not error >= errors[second]:
        units[second], errors[second] = unit, error


@kernel(allocates=False)
def measure_all(signals: Array, weights: Array, units: Array, errors: Array) -> None:
    """Offer every unit to every signal that has a value. A signal's two places are neighbours."""
    for row in range(len(signals)):
        for j in range(signals.shape[1]):
            if signals[row, j] == signals[row, j]:
                for unit in range(len(weights)):
                    error = squared_distance(signals, row, weights, unit)
                    offer(units, errors, np.uintp(2 * row), unit, error)
                break
