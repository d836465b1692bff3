"""One learner and its place in the signal stream."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from somsim.kernels.jit import work_clock
from somsim.network.network import Network
from somsim.plugin import BatchLearner, Model, OnlineLearner, Rows, Setup, unit_sums
from somsim.plugin.state import State
from somsim.signals.source import Source


class Position(NamedTuple):
    step: int
    signals: int
    streamed: int
    seconds: float


class Training:
    """Feeds a learner, a chunk at a time. A step is a signal online and a pass in batch."""

    def __init__(self, model: Model, source: Source) -> None:
        began = work_clock()
        self.source, self.setup = source, Setup(source)
        self.model = model.resolve(self.setup)
        self.learner = self.model.build(self.setup)
        if not isinstance(self.learner, OnlineLearner | BatchLearner):
            raise TypeError("build must return an OnlineLearner or a BatchLearner")
        self.first_length = self.learner.length
        self.step = 0
        self.signals = 0
        self.streamed = 0
        """The number of the stream's next signal. A pass over all rows does not move it."""
        self.finished = False
        self.history: list[dict[str, Any]] = []
        """The points that a `Recorder` has measured so far."""
        self.seconds = work_clock() - began

    @property
    def fraction(self) -> float:
        """The share of the training that is done, as far as the learner can tell."""
        return 1.0 if self.finished else min(self.step / max(self.learner.length, 1), 1.0)

    def advance(self, steps: int) -> None:
        """Train one pass, or at most one block: `steps` signals if the learner allows the cut."""
        began = work_clock()
        if isinstance(self.learner, OnlineLearner):
            self._stream(self.learner, steps)
        elif isinstance(self.learner, BatchLearner):
            self._pass(self.learner)
        self.seconds += work_clock() - began

    def _stream(self, learner: OnlineLearner, steps: int) -> None:
        if self.step < learner.length:
            stop = min(self.step + steps, learner.length) if learner.cuttable else learner.length
            block = self.source.piece(self.step, stop)
            learner.learn(block)
            self.step = int(min(self.step + len(block), learner.length))
            self.signals = self.streamed = self.step
        self.finished = self.step >= learner.length

    def _pass(self, learner: BatchLearner) -> None:
        request = learner.ask()
        if request is None:
            self.finished = True
            return
        self.setup.check_weights(np.asarray(request.weights))
        rows = self.source.rows
        if request.signals is not None:
            block = self.source.signals(self.streamed, self.streamed + request.signals)
            rows = Rows(block.signals, block.row_weights, threads=rows.threads)
            self.streamed += rows.count
        if self.source.scaling.cosine:
            request = replace(request, weights=self.source.scaling.project(request.weights))
        learner.learn(unit_sums(rows, request))
        self.step += 1
        self.signals += rows.count

    def network(self) -> Network:
        """Return a copy of the network as it stands."""
        arrays = {k: v for k, v in self.model if hasattr(v, "tolist") and np.shape(v)}
        shapes = {key: f"an array of {value.shape}" for key, value in arrays.items()}
        return replace(
            self.setup.network(self.learner),
            model=self.model.replace(**shapes).described(),
            signals=self.signals,
            arrays={name: np.array(value) for name, value in self.learner.arrays().items()},
        )

    def state(self) -> tuple[Position, State]:
        """Return all that a new `Training` of the same model and source needs to go on."""
        return Position(self.step, self.signals, self.streamed, self.seconds), self.learner.state()

    def restore(self, position: Position, state: State) -> None:
        self.step, self.signals, self.streamed, self.seconds = position
        self.learner.restore(state)
