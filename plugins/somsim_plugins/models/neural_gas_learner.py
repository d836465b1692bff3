"""Neural gas with competitive Hebbian learning: the rule."""

from typing import TYPE_CHECKING, Any

import numpy as np

from somsim.kernels import Codebook, codebook, inlined, kernel, subroutine
from somsim.plugin import Array, Block, Layout, OnlineLearner, Setup, scheduled
from somsim_plugins.models.growth import groups
from somsim_plugins.models.growth.groups import Groups
from somsim_plugins.models.growth.pace import mass_of

if TYPE_CHECKING:
    from somsim_plugins.models.neural_gas import NeuralGas

# Beyond this many times lambda, a rank's share of the rate is under float32's resolution.
_RANKS_PER_REACH = 24 * np.log(2)
# The codebook's errors have float32's digits, which leaves these bits of a float64 zero.
_IDLE_BITS = 29


class NeuralGasLearner(OnlineLearner):
    """Each signal moves the unit of rank k by rate * exp(-k / reach) of the way."""

    cuttable = True

    def __init__(self, options: "NeuralGas", setup: Setup) -> None:
        assert options.units and options.signals
        self.options, self._setup = options, setup
        self.book = setup.codebook(setup.sample(options.units))
        self.edges = Groups.of(np.empty((0, 2)), options.units)
        self.length, self.seen = options.signals, 0

    @property
    def weights(self) -> Array:
        return self.book.weights

    @property
    def layout(self) -> Layout:
        return Layout(self.book.size, self.edges.members)

    def learn(self, block: Block) -> None:
        size = self.book.size
        scratch = np.empty(size), np.empty((2, size), np.int64), np.empty(257, np.int64)
        while len(block):
            fractions = np.arange(block.first, block.first + len(block), dtype=float) / self.length
            course = *self._scheduled(fractions).values(), self._setup.relative_weights(block)
            learnt = _learn(
                self.book, self.edges, block.signals, *course, self.book.per_unit(), *scratch
            )
            self.seen, block = self.seen + learnt, block.cut(learnt, len(block))
            if len(block):
                self.edges = self.edges.with_room()

    def status(self) -> dict[str, float]:
        return self._scheduled(self.seen / self.length)

    def _scheduled(self, fraction: Array | float) -> dict[str, Any]:
        names = "rate", "reach", "max_age"
        return {n: scheduled(getattr(self.options, n), "exponential", fraction) for n in names}


@kernel(allocates=False)
def _learn(
    book: Codebook,
    edges: Groups,
    signals: Array,
    rates: Array,
    reaches: Array,
    max_ages: Array,
    masses: Array,
    strengths: Array,
    errors: Array,
    orders: Array,
    counts: Array,
) -> int:
    """Return how many signals were learnt from before the room for edges ran out."""
    for t in range(len(signals)):
        if groups.room(edges) == 0:
            return t
        mass = mass_of(signals, masses, t)
        if mass > 0:
            codebook.all_errors(book, signals[t], errors)
            ranks = int(min(reaches[t] * _RANKS_PER_REACH + 2, len(errors)))
            order = orders[_nearest_first(errors, ranks, orders, counts)]
            _adapt(book, order[:ranks], rates[t], np.exp(-1 / reaches[t]), mass, strengths)
            if ranks > 1 and groups.renew(edges, order[0], order[1]) > max_ages[t]:
                corner = groups.first(edges, order[0])
                while corner >= 0:
                    if edges.age[corner >> 1] > max_ages[t]:
                        groups.drop(edges, corner)
                    corner = groups.after(edges, corner)
    return len(signals)


@inlined
def _adapt(
    book: Codebook, order: Array, rate: float, fading: float, mass: float, strengths: Array
) -> None:
    sweep = 8 * len(order) > len(strengths)
    for unit in order:
        strength = rate if mass == 1 else 1 - (1 - rate) ** mass
        if sweep:
            strengths[unit] = strength
        else:
            codebook.move(book, unit, strength)
        rate *= fading
    if sweep:
        codebook.move_all(book, strengths)
        for unit in range(len(strengths)):
            strengths[unit] = 0


@subroutine
def _nearest_first(errors: Array, ranks: int, orders: Array, counts: Array) -> int:
    """Return the row of `orders` that starts with the nearest units, the lower first on a tie."""
    # Floats that are not negative sort as their bits do.
    keys, order, spare = errors.view(np.int64), orders[0], orders[1]
    # Each of `ranks` groups of units has one within the largest of the groups' minima.
    width, bound = len(keys) // ranks, 0
    for start in range(0, ranks * width, width):
        least = keys[start]
        for key in keys[start : start + width]:
            least = min(least, key)
        bound = max(bound, least)
    count = 0
    for unit in range(len(keys)):
        order[count] = unit
        count += keys[unit] <= bound
    if count > 32:
        return _by_digits(keys, order[:count], spare[:count], counts)
    for unit in order[:count]:
        rank = 0
        for other in order[:count]:
            rank += keys[other] < keys[unit] + (other < unit)
        spare[rank] = unit
    return 1


@inlined
def _by_digits(keys: Array, order: Array, spare: Array, counts: Array) -> int:
    """Radix sort, to and fro between two arrays. Return 1 if it ends in the spare one."""
    row = 0
    low = high = keys[order[0]]
    for unit in order:
        low, high = min(low, keys[unit]), max(high, keys[unit])
    for shift in range(_IDLE_BITS, 64, 8):
        if (high - low) >> shift == 0:
            break
        for digit in range(257):
            counts[digit] = 0
        for unit in order:
            counts[1 + ((keys[unit] - low) >> shift & 255)] += 1
        total = 0
        for digit in range(257):
            counts[digit] = total = total + counts[digit]
        for unit in order:
            digit = (keys[unit] - low) >> shift & 255
            spare[counts[digit]] = unit
            counts[digit] += 1
        order, spare, row = spare, order, 1 - row
    return row
