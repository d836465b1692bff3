"""Growing Cell Structures: the rule."""

from itertools import combinations
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from somsim.kernels import Codebook, codebook, kernel
from somsim.plugin import Array, Block, Setup
from somsim_plugins.models import gcs_cells, readout
from somsim_plugins.models.gcs_cells import Cells
from somsim_plugins.models.growth import ranking
from somsim_plugins.models.growth.groups import Groups
from somsim_plugins.models.growth.learner import GrowingLearner
from somsim_plugins.models.growth.pace import Counters, Pace, adapt, decay, mass_of
from somsim_plugins.models.readout import Readout

if TYPE_CHECKING:
    from somsim_plugins.models.gcs import CellStructure

# Places in the ledger
_INSERTED, _REMOVED, _NEXT_PRUNE = range(3)


class Rule(NamedTuple):
    by_error: bool
    removal: float
    removal_below: int
    """Removal stops at this size."""


@kernel(allocates=False)
def _learn(
    book: Codebook,
    cells: Cells,
    counters: Counters,
    ledger: Array,
    pace: Pace,
    rule: Rule,
    seen: int,
    signals: Array,
    masses: Array,
    outputs: Readout | None,
) -> int:
    place = seen % pace.interval
    for t in range(len(signals)):
        if place == 0 and seen + t > 0 and codebook.size(book) < pace.units:
            new, q, f = gcs_cells.split(book, cells, counters)
            if new < 0:
                return t
            ledger[_INSERTED] += 1
            if outputs is not None:
                readout.interpolate(outputs, new, q, f)
        if outputs is not None and place == 0:
            gcs_cells.measure_spans(book, cells.edges, cells.spans)

        mass = mass_of(signals, masses, t)
        if mass > 0:
            if outputs is None:
                winner, error = codebook.nearest(book, signals[t])
            else:
                winner, error = readout.learn(outputs, book, cells.spans, signals, t)
            ranking.expect(counters.resources, winner)
            adapt(book, cells.edges, pace, winner, mass)
            count = mass * counters.gain[0]
            counters.others[winner] += count
            ranking.add(counters.resources, winner, count * error if rule.by_error else count)
            decay(counters, pace, codebook.size(book))

        place = place + 1 if place + 1 < pace.interval else 0
        if place == 0 and seen + t >= ledger[_NEXT_PRUNE]:
            size = codebook.size(book)
            # A check visits every unit, so a large network grows by 1/64 between two.
            ledger[_NEXT_PRUNE] = seen + t + pace.interval * (size // 64)
            # Removals undo at most half of the insertions, so growth always ends.
            most = ledger[_INSERTED] // 2 - ledger[_REMOVED]
            if size < rule.removal_below and most > 0:
                ledger[_REMOVED] += gcs_cells.prune(book, cells, counters, rule.removal, most)
    return len(signals)


@kernel(allocates=False)
def _spans(book: Codebook, edges: Groups, spans: Array) -> None:
    gcs_cells.measure_spans(book, edges, spans)


class GCSLearner(GrowingLearner):
    """Moves the winner and its neighbours, splits where the resource is, and removes the idle."""

    def __init__(self, options: "CellStructure", setup: Setup, by_error: bool) -> None:
        super().__init__(options, setup)
        start, units = range(self.size), self._pace.units
        self.simplices = Groups.of(np.array(list(combinations(start, options.k + 1))), units)
        self.edges = Groups.of(np.array(list(combinations(start, 2))), units)
        self.counters = Counters(ranking.ranking(units, self.size), np.zeros(units), np.ones(1))
        self.ledger = np.zeros(3, np.int64)
        self.spans, self._doomed = np.zeros(units), ranking.ranking(units)
        # With few rows to a unit, the room between rows would pass for the room between clusters.
        distinct = 2 * units + 2 if setup.generated else setup.distinct_rows(2 * units + 2)
        self._rule = Rule(by_error, options.removal, (distinct + 1) // 2 if options.removal else 0)

    def _run(self, block: Block, masses: Array) -> int:
        return self._call(block, masses, self._pace, self._rule, None)

    def _call(
        self, block: Block, masses: Array, pace: Pace, rule: Rule, outputs: Readout | None
    ) -> int:
        cells = Cells(self.simplices, self.edges, self.spans, self._doomed)
        state = self.book, cells, self.counters, self.ledger, pace, rule
        return _learn(*state, self.seen, block.signals, masses, outputs)

    def _make_room(self) -> None:
        self.simplices, self.edges = self.simplices.with_room(), self.edges.with_room()

    def mean_edge_lengths(self) -> Array:
        spans = np.zeros(self._pace.units)
        _spans(self.book, self.edges, spans)
        return spans[self.book.units]

    def status(self) -> dict[str, float]:
        return {"removed": int(self.ledger[_REMOVED])}

    def arrays(self) -> dict[str, Array]:
        counts = self.counters.others[self.book.units]
        shares = counts / (counts.sum() or 1)
        with np.errstate(all="ignore"):
            density = shares / self.mean_edge_lengths() ** (self.simplices.width - 1)
        return {
            "simplices": np.sort(self.renumbered(self.simplices.members), axis=1),
            "signal_share": shares,
            "density": np.where(shares > 0, density, 0),
        }

    def outputs(self) -> dict[str, Any]:
        arrays = self.arrays()
        columns = {name: arrays[name] for name in ("signal_share", "density")}
        return {"density.csv": {"unit": np.arange(self.size)} | columns}
