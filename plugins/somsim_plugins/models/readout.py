"""The output layer of a normalised radial basis function network, learnt by the delta rule."""

from typing import NamedTuple

import numpy as np

from somsim.kernels import Codebook, codebook, subroutine
from somsim.plugin import Array

# A unit whose activation is below exp(-18) of the strongest takes no part in a learning step.
_FAINT = 18.0


class Readout(NamedTuple):
    weights: Array
    """(units, outputs)."""
    targets: Array
    """For each signal a class number or a value; NaN where it is not known."""
    classify: bool
    rates: Array
    """For each signal."""
    width: float
    """A unit's width over its mean edge length."""
    least_width: float
    activations: Array
    active: Array


@subroutine
def learn(
    layer: Readout, book: Codebook, spans: Array, signals: Array, t: int
) -> tuple[int, float]:
    """Present signal t and correct the outputs. Return the winner and the outputs' error."""
    weights, activations, active = layer.weights, layer.activations, layer.active
    codebook.all_errors(book, signals[t], activations)
    winner, least, strongest = 0, np.inf, np.inf
    for unit in range(codebook.end(book)):
        if activations[unit] < least:
            winner, least = unit, activations[unit]
        width = max(layer.width * spans[unit], layer.least_width)
        activations[unit] /= width * width
        strongest = activations[unit] if activations[unit] < strongest else strongest
    if np.isnan(layer.targets[t]):
        return winner, 0.0

    count, total = 0, 0.0
    for unit in range(codebook.end(book)):
        active[count] = unit
        count += activations[unit] - strongest < _FAINT
    for i in range(count):
        activations[i] = np.exp(strongest - activations[active[i]])
        total += activations[i]
    rate, error = layer.rates[t], 0.0
    for output in range(weights.shape[1]):
        miss = 1.0 * (layer.targets[t] == output) if layer.classify else layer.targets[t]
        for i in range(count):
            miss -= activations[i] / total * weights[active[i], output]
        for i in range(count):
            weights[active[i], output] += rate * miss * activations[i] / total
        error += miss * miss
    return winner, error


@subroutine
def interpolate(layer: Readout, new: int, a: int, b: int) -> None:
    for output in range(layer.weights.shape[1]):
        layer.weights[new, output] = (layer.weights[a, output] + layer.weights[b, output]) / 2
