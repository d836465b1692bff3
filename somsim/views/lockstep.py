"""Several runs trained a little at a time and in step, to be looked at.

These trainings are the view's own. Having the same seeds, they pass through the same networks as
the runs that give the results, which they cannot touch.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from somsim.engine.blame import blaming
from somsim.engine.experiment import Experiment
from somsim.engine.history import Recorder
from somsim.engine.outcome import Run
from somsim.engine.training import Training
from somsim.errors import PluginError, SomsimError
from somsim.plugin import OnlineLearner
from somsim.views.subject import Subject

_CURVE_POINTS = 80


class Snapshot(NamedTuple):
    """A run at one moment."""

    run: Run
    subject: Subject
    status: dict[str, float]
    history: list[dict[str, Any]]
    fraction: float

    @classmethod
    def of(cls, run: Run, training: Training) -> "Snapshot":
        """Call it on the thread that trains, between two chunks."""
        subject = Subject(training.network(), training.source, training.streamed)
        status = {name: float(value) for name, value in training.learner.status().items()}
        return cls(run, subject, status, list(training.history), training.fraction)


class _Take:
    def __init__(self, experiment: Experiment, run: Run, curves: bool) -> None:
        self.run, self.training = run, Training(run.model, experiment.source(run))
        self.online = isinstance(self.training.learner, OnlineLearner)
        self.due = 0.0
        history = experiment.scenario.history.replace(points=_CURVE_POINTS)
        self._recorder = Recorder(history, self.training) if curves else None
        self.train(0)

    def train(self, steps: float) -> None:
        training, recorder = self.training, self._recorder
        self.due += steps
        while not training.finished and training.step < math.floor(self.due + 1e-6):
            training.advance(math.floor(self.due + 1e-6) - training.step)
        if recorder and (training.finished or training.step >= recorder.due):
            recorder.record()
        self.snapshot = Snapshot.of(self.run, training)


class Lockstep:
    """Time runs from 0 to about 1. Online models are always at the same signal."""

    def __init__(self, experiment: Experiment, runs: Sequence[Run], curves: bool = False) -> None:
        self.time = 0.0
        self.errors: dict[int, Exception] = {}
        """By the number of the run. One that fails stays at its last snapshot."""
        self._takes: list[_Take] = []
        for run in runs:
            with self._guarded(run):
                self._takes.append(_Take(experiment, run, curves))

    @contextmanager
    def _guarded(self, run: Run) -> Iterator[None]:
        try:
            with blaming(run.model):
                yield
        except (SomsimError, PluginError) as error:
            self.errors[run.number] = error

    @property
    def snapshots(self) -> list[Snapshot]:
        return [take.snapshot for take in self._takes]

    @property
    def _unfinished(self) -> list[_Take]:
        return [t for t in self._takes if not (t.training.finished or t.run.number in self.errors)]

    @property
    def finished(self) -> bool:
        return not self._unfinished

    @property
    def _signals(self) -> int:
        return max((take.training.learner.length for take in self._takes if take.online), default=0)

    def advance(self, time: float) -> None:
        """Let time pass. The signals grow as its square, since a net unfolds early and fast."""
        signals = self._signals * ((self.time + time) ** 2 - self.time**2)
        self.time += time
        for take in self._unfinished:
            with self._guarded(take.run):
                take.train(signals if take.online else time * max(1, take.training.learner.length))

    def least_step(self) -> float:
        """Return the shortest time in which a signal or a pass is certain to come."""
        times = [
            math.sqrt(self.time**2 + 1 / max(1, self._signals)) - self.time
            if take.online
            else 1 / max(1, take.training.learner.length)
            for take in self._unfinished
        ]
        return min(times, default=1.0)
