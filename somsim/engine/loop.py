"""The event loop: train to the next event, tell the listeners, and go on."""

import threading
import time
from collections.abc import Sequence

import numpy as np

from somsim.arrays import Array
from somsim.engine.checkpoint import Checkpoints
from somsim.engine.outcome import Run
from somsim.engine.scenario import History
from somsim.engine.scoring import score
from somsim.engine.training import Training
from somsim.plugin import Listener, Rows, Trial
from somsim.signals.seeds import generator

# A kernel cannot be interrupted, so chunks are sized to take about this long.
CHUNK_SECONDS = 0.05


class Stopped(BaseException):
    """The run was told to stop before its end."""


class Recorder:
    """Measures a run at evenly spaced steps, on a sample of its test rows."""

    def __init__(self, options: History, training: Training) -> None:
        self.options, self.training = options, training
        self.every = max(1, -(-training.learner.length // options.points))
        self.points = training.history
        self._sampled: tuple[Rows, Array | None] | None = None

    @property
    def due(self) -> int:
        """The step of the next point."""
        return (self.points[-1]["step"] // self.every + 1) * self.every if self.points else 0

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
            which = np.zeros(len(source.table.values), bool)
            which[
                chosen if source.held_out is None else np.flatnonzero(source.held_out)[chosen]
            ] = True
        return Rows(block.signals, block.row_weights, block.targets), which


def train(
    run: Run,
    training: Training,
    recorder: Recorder | None,
    listeners: Sequence[Listener],
    stop: threading.Event,
    checkpoints: Checkpoints | None = None,
) -> None:
    """Take a training to its end, or raise `Stopped` between two chunks."""
    stride = 256
    while True:
        if recorder and (training.finished or training.step >= recorder.due):
            recorder.record()
        for listener in listeners:
            listener.progressed(run, training)
        if training.finished:
            return
        stopping = stop.is_set()
        if checkpoints:
            checkpoints.offer(training, stopping)
        if stopping:
            raise Stopped
        events = [stride, recorder and recorder.due - training.step]
        events += [listener.stride(run, training) for listener in listeners]
        began, before = time.perf_counter(), training.step
        training.advance(min(steps for steps in events if steps))
        pace = (training.step - before) / max(time.perf_counter() - began, 1e-9)
        stride = max(1, int(pace * CHUNK_SECONDS))
