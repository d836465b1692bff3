"""What a growing network does between the runs of its kernel."""

import warnings
from abc import abstractmethod

import numpy as np

from somsim.kernels import Codebook, aligned
from somsim.plugin import Array, Block, Layout, OnlineLearner, Setup, Undefined
from somsim_plugins.models.growth.groups import Groups
from somsim_plugins.models.growth.options import Growing
from somsim_plugins.models.growth.pace import TRAIL, Counters, Pace

# Growth gives up after this many times the insertions that it would need without removals.
_PATIENCE = 5
_UNITS_IN_CACHE = 8192


class GrowingLearner(OnlineLearner):
    """Learns in rounds of `interval` signals. A round starts with an insertion, if one is due."""

    cuttable = True
    edges: Groups
    counters: Counters

    def __init__(self, options: Growing, setup: Setup) -> None:
        assert options.units
        self.options, self._setup = options, setup
        self.book: Codebook = setup.codebook(setup.sample(options.first_units), options.units)
        rates = options.winner_rate, options.neighbour_rate
        decays = (0.0005, 0.05) if options.decay is None else (options.decay, np.inf)
        trailed = options.units if options.units > _UNITS_IN_CACHE else 0
        trails = aligned((trailed, TRAIL, 2)).view(np.int32)
        self._pace = Pace(options.units, options.interval, *rates, *decays, trails)
        self.seen, self.next_check = 0, options.interval
        self.length = options.signals or self._after(options.units - self.size + 1)

    @abstractmethod
    def _run(self, block: Block, masses: Array) -> int:
        """Run the kernel, and return how many signals it learnt from before room ran out."""

    def _after(self, rounds: int) -> int:
        """Return the length with so many more rounds. With `until` it is kept a low estimate."""
        interval = self.options.interval
        most = max(100, self.seen // interval) if self.options.until else rounds
        return self.seen + min(rounds, most) * interval

    def _make_room(self) -> None:
        self.edges = self.edges.with_room()

    @property
    def size(self) -> int:
        return self.book.size

    @property
    def weights(self) -> Array:
        return self.book.weights

    @property
    def layout(self) -> Layout:
        return Layout(self.size, self.renumbered(self.edges.members))

    def renumbered(self, units: Array) -> Array:
        """Return the rows of `weights` that belong to these units of the codebook."""
        rows = np.zeros(self._pace.units, np.int64)
        rows[self.book.units] = np.arange(self.size)
        return rows[units]

    def learn(self, block: Block) -> None:
        while self.seen < min(block.first + len(block), self.length):
            stop = min(self.next_check, self.length) if self.options.until else self.length
            part = block.cut(self.seen - block.first, stop - block.first)
            learnt = self._run(part, self._setup.relative_weights(part))
            self.seen += learnt
            if learnt < len(part):
                self._make_room()
            elif self.seen == stop:
                self._review()

    def _review(self) -> None:
        """At a check or at the expected end, decide how much longer to go on."""
        options, pace = self.options, self._pace
        if options.until:
            # Measuring costs a pass over the rows, so a large network grows by 1/64 in between.
            self.next_check = self.seen + pace.interval * max(1, self.size // 64)
            try:
                measured = self._setup.measure(options.until.metric, self)
            except Undefined as reason:
                found = f"undefined ({reason})"
            else:
                found = f"{measured:.4g}"
                if options.until.is_met_by(measured):
                    self.length = self.seen
                    return
        if self.seen < self.length:
            return
        if not options.signals and self.size < pace.units:
            needed = self._after(pace.units - self.size)
            self.length = min(needed, _PATIENCE * pace.units * pace.interval)
        if self.seen < self.length:
            return
        if options.until:
            self._warn(f"{options.until.metric.kind} is {found}, not yet {options.until.value:g}")
        elif self.size < pace.units and not options.signals:
            self._warn("units are removed as fast as they are inserted")

    def _warn(self, reason: str) -> None:
        message = f"{self.options.kind} stopped at {self.size:,} units: {reason}"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
