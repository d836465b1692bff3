"""The constants of a growing network, and what they make of each signal."""

from typing import NamedTuple

import numpy as np

from somsim.kernels import Codebook, codebook, inlined, prefetch
from somsim.plugin import Array
from somsim_plugins.models.growth import groups
from somsim_plugins.models.growth.groups import Groups

_RESCALE = 2.0**64
TRAIL = 8


class Pace(NamedTuple):
    units: int
    interval: int
    winner_rate: float
    neighbour_rate: float
    decay: float
    decay_times_units: float
    """The decay is at most this over the number of units."""
    trails: Array
    """(units, TRAIL, 2): the corners and neighbours met on the last walk round each unit. They
    only say what to fetch from memory. A network that fits in the cache has none."""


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
    trails, corner = pace.trails, groups.first(edges, winner)
    if len(trails):
        # A walk along a list waits for memory at every step, so ask for all of it at once.
        codebook.expect(book, winner)
        for step in range(TRAIL):
            prefetch(edges.after, trails[winner, step, 0])
            prefetch(edges.unit, trails[winner, step, 0])
            prefetch(edges.age, trails[winner, step, 0] >> 1)
            codebook.expect(book, trails[winner, step, 1])
    codebook.move(book, winner, rate)
    step = 0
    while corner >= 0:
        unit = groups.neighbour(edges, corner)
        codebook.move(book, unit, neighbour_rate)
        if len(trails) and step < TRAIL:
            trails[winner, step, 0], trails[winner, step, 1] = corner, unit
        corner, step = groups.after(edges, corner), step + 1


@inlined
def decay(counters: Counters, pace: Pace, units: int) -> None:
    counters.gain[0] /= 1 - min(pace.decay, pace.decay_times_units / units)
    if counters.gain[0] > _RESCALE:
        for sums in counters:
            for i in range(len(sums)):
                sums[i] /= _RESCALE
