"""The constants of a growing network, and what they make of each signal."""

from typing import NamedTuple

import numpy as np

from somsim.kernels import Codebook, codebook, inlined
from somsim.plugin import Array
from somsim_plugins.models.growth import groups
from somsim_plugins.models.growth.groups import Groups

_RESCALE = 2.0**64


class Pace(NamedTuple):
    units: int
    interval: int
    winner_rate: float
    neighbour_rate: float
    decay: float
    decay_times_units: float
    """The decay is at most this over the number of units."""


class Counters(NamedTuple):
    """Two decaying sums for each unit. Instead of shrinking them all, additions grow: by `gain`."""

    resources: Array
    """A ranking."""
    others: Array
    gain: Array


@inlined
def mass_of(signals: Array, masses: Array, t: int) -> float:
    """Return how much signal t counts: its relative row weight, or 0 if it has no values."""
    for j in range(signals.shape[1]):
        if not np.isnan(signals[t, j]):
            return masses[t]
    return 0.0


@inlined
def adapt(book: Codebook, edges: Groups, pace: Pace, winner: int, mass: float) -> None:
    """Move the winner and its neighbours toward the signal."""
    rate, neighbour_rate = pace.winner_rate, pace.neighbour_rate
    if mass != 1:
        rate, neighbour_rate = 1 - (1 - rate) ** mass, 1 - (1 - neighbour_rate) ** mass
    codebook.move(book, winner, rate)
    corner = groups.first(edges, winner)
    while corner >= 0:
        codebook.move(book, groups.neighbour(edges, corner), neighbour_rate)
        corner = groups.after(edges, corner)


@inlined
def decay(counters: Counters, pace: Pace, units: int) -> None:
    counters.gain[0] /= 1 - min(pace.decay, pace.decay_times_units / units)
    if counters.gain[0] > _RESCALE:
        for sums in counters:
            for i in range(len(sums)):
                sums[i] /= _RESCALE
