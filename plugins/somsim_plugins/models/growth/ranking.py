"""A value for each unit, with the largest always at hand: a tournament in one array.

The second half of the array holds the values, and place i holds the larger of 2i and 2i + 1.
"""

import numpy as np

from somsim.kernels import inlined, prefetch, subroutine
from somsim.plugin import Array

ABSENT = -np.inf


def ranking(capacity: int, present: int = 0) -> Array:
    """Return a ranking in which the first `present` units have the value 0."""
    half = 2 ** (capacity - 1).bit_length()
    places = np.full(2 * half, ABSENT)
    for level in range(half.bit_length()):
        places[half >> level : (half >> level) - (-present >> level)] = 0.0
    return places


@inlined
def value(places: Array, unit: int) -> float:
    return places[len(places) // 2 + unit]


@inlined
def largest(places: Array) -> float:
    return places[1]


@inlined
def expect(places: Array, unit: int) -> None:
    """Start to fetch the places that a change of this unit's value is likely to reach."""
    for level in range(3):
        prefetch(places, (len(places) // 2 + unit) >> level)


@subroutine
def put(places: Array, unit: int, amount: float) -> None:
    place = len(places) // 2 + unit
    while place and places[place] != amount:
        places[place] = amount
        amount, place = max(amount, places[place ^ 1]), place >> 1


@inlined
def add(places: Array, unit: int, amount: float) -> None:
    put(places, unit, value(places, unit) + amount)


@subroutine
def leader(places: Array) -> int:
    """Return the unit with the largest value, the lowest on a tie."""
    place = 1
    while place < len(places) // 2:
        place = 2 * place + (places[2 * place] < places[2 * place + 1])
    return place - len(places) // 2
