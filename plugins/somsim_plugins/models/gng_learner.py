"""Growing Neural Gas: the rule."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from somsim.kernels import Codebook, codebook, inlined, kernel, subroutine
from somsim.plugin import Array, Block, Setup
from somsim_plugins.models.growth import groups, ranking
from somsim_plugins.models.growth.groups import Groups, after, first, neighbour
from somsim_plugins.models.growth.learner import GrowingLearner
from somsim_plugins.models.growth.pace import Counters, Pace, adapt, decay, mass_of

if TYPE_CHECKING:
    from somsim_plugins.models.gng import GNG


class Rule(NamedTuple):
    max_age: int
    error_kept: float
    utility: float
    """0 without the utility rule."""


class GNGLearner(GrowingLearner):
    """The counters rank each unit's error and minus its utility: what its loss would add."""

    def __init__(self, options: "GNG", setup: Setup) -> None:
        super().__init__(options, setup)
        units = self._pace.units
        self.edges = Groups.of(np.array([[0, 1]]), units)
        self.counters = Counters(ranking.ranking(units, 2), ranking.ranking(units, 2), np.ones(1))
        self._rule = Rule(options.max_age, options.error_kept, options.utility or 0.0)

    def _run(self, block: Block, masses: Array) -> int:
        state = self.book, self.edges, self.counters, self._pace, self._rule
        return _learn(*state, self.seen, block.signals, masses)


@kernel(allocates=False)
def _learn(
    book: Codebook,
    edges: Groups,
    counters: Counters,
    pace: Pace,
    rule: Rule,
    seen: int,
    signals: Array,
    masses: Array,
) -> int:
    errors, uselessness, gain = counters
    place = seen % pace.interval
    for t in range(len(signals)):
        if groups.room(edges) < 2:
            return t
        if place == 0 and seen + t > 0:
            if rule.utility and codebook.size(book) == pace.units:
                _retire(book, edges, counters, rule.utility)
            if codebook.size(book) < pace.units:
                _insert(book, edges, counters, rule.error_kept)
        place = place + 1 if place + 1 < pace.interval else 0

        mass = mass_of(signals, masses, t)
        if mass > 0:
            winner, error, second, second_error = codebook.nearest_two(book, signals[t])
            ranking.expect(errors, winner)
            adapt(book, edges, pace, winner, mass)
            ranking.add(errors, winner, mass * gain[0] * error)
            if rule.utility:
                ranking.add(uselessness, winner, mass * gain[0] * (error - second_error))
            _rewire(book, edges, counters, winner, second, rule.max_age)
            decay(counters, pace, codebook.size(book))
    return len(signals)


@inlined
def _rewire(
    book: Codebook, edges: Groups, counters: Counters, winner: int, second: int, max_age: int
) -> None:
    """Renew the edge between the two nearest, and cut the winner's edges that are too old."""
    if groups.renew(edges, winner, second) > max_age:
        corner = first(edges, winner)
        while corner >= 0:
            if edges.age[corner >> 1] > max_age:
                _cut(book, edges, counters, corner)
            corner = after(edges, corner)


@subroutine
def _insert(book: Codebook, edges: Groups, counters: Counters, kept: float) -> None:
    """Put a unit between the one with most error and its neighbour with most."""
    errors, uselessness, _ = counters
    q = ranking.leader(errors)
    worst = corner = first(edges, q)
    while corner >= 0:
        error = ranking.value(errors, neighbour(edges, corner))
        if error > ranking.value(errors, neighbour(edges, worst)):
            worst = corner
        corner = after(edges, corner)
    f = neighbour(edges, worst)
    r = codebook.add(book, q, f, 0.5)
    groups.drop(edges, worst)
    for end in (q, f):
        groups.join(edges, r, end)
        ranking.put(errors, end, kept * ranking.value(errors, end))
    for sums in (errors, uselessness):
        ranking.put(sums, r, (ranking.value(sums, q) + ranking.value(sums, f)) / 2)


@subroutine
def _retire(book: Codebook, edges: Groups, counters: Counters, ratio: float) -> None:
    """Remove the least useful unit, if it would do much more good where the error is largest."""
    errors, uselessness, _ = counters
    unit = ranking.leader(uselessness)
    largest = ranking.largest(errors)
    others_joined = groups.count(edges) > edges.degree[unit]
    if largest > -ratio * ranking.value(uselessness, unit) and others_joined:
        while first(edges, unit) >= 0:
            _cut(book, edges, counters, first(edges, unit))
        _forget(book, counters, unit)


@subroutine
def _cut(book: Codebook, edges: Groups, counters: Counters, corner: int) -> None:
    """Delete an edge, and the unit at its far end if that has no other."""
    unit = neighbour(edges, corner)
    groups.drop(edges, corner)
    if first(edges, unit) < 0:
        _forget(book, counters, unit)


@inlined
def _forget(book: Codebook, counters: Counters, unit: int) -> None:
    codebook.remove(book, unit)
    ranking.put(counters.resources, unit, ranking.ABSENT)
    ranking.put(counters.others, unit, ranking.ABSENT)
