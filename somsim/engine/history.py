"""The history of a run: its status and some metrics, at about evenly spaced steps."""

import numpy as np

from somsim.arrays import Array
from somsim.engine.scenario import History
from somsim.engine.scoring import score
from somsim.engine.training import Training
from somsim.plugin import Rows, Trial
from somsim.signals.seeds import generator


class Recorder:
    """Measures a run on a sample of its test rows."""

    def __init__(self, options: History, training: Training) -> None:
        self.options, self.training = options, training
        self.points = training.history
        self._sampled: tuple[Rows, Array | None] | None = None

    @property
    def due(self) -> int:
        """The step of the next point. They thin out once a run outlasts its first estimate."""
        if not self.points:
            return 0
        # Not the learner's present length, which depends on when it is looked at.
        last = self.points[-1]["step"]
        every = -(-max(self.training.first_length, last, 1) // self.options.points)
        return (last // every + 1) * every

    def record(self) -> None:
        training, metrics = self.training, self.options.metrics
        if self.points and self.points[-1]["step"] == training.step:
            self.points.pop()
        net = training.setup.network(training.learner)
        if self._sampled is None or training.source.moving:
            self._sampled = self._sample()
        rows, which = self._sampled
        scores = score(Trial(net, rows, metrics, training.source.table, which), metrics)
        place = {"step": training.step, "signals": training.signals, "units": net.layout.size}
        status = {name: float(value) for name, value in training.learner.status().items()}
        self.points.append(place | status | scores.values)

    def _sample(self) -> tuple[Rows, Array | None]:
        """Return the rows to measure on, and marks for them among a table's rows."""
        source = self.training.source
        rows = source.test(self.training.streamed)
        if rows.count <= self.options.rows:
            return rows, source.held_out
        chosen = generator(source.seed, "history").choice(rows.count, self.options.rows, False)
        chosen.sort()
        block, which = rows.take(chosen), None
        if source.table is not None:
            places = chosen if source.held_out is None else np.flatnonzero(source.held_out)[chosen]
            which = np.zeros(len(source.table.values), bool)
            which[places] = True
        return Rows(block.signals, block.row_weights, block.targets), which
