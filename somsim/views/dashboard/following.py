"""The dashboard of runs at full speed. It draws on a thread of its own, and seldom enough."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Self

from somsim.engine.experiment import Experiment
from somsim.engine.outcome import Outcome, Run
from somsim.engine.scoring import metric_columns
from somsim.engine.training import Training
from somsim.views.dashboard.screen import MOST_MODELS, Footer, Screen
from somsim.views.lockstep import Snapshot
from somsim.views.progress import Progress
from somsim.views.subject import Subject
from somsim.views.terminal import say

# Drawing and taking snapshots each get at most this share of the time.
_SHARE = 0.02
_LEAST_SECONDS = 0.1
_SUMMARY_LINES = 22


class Following(Progress):
    """Each model has a tile, which follows one run at a time. Many models take turns."""

    def __init__(self, experiment: Experiment) -> None:
        super().__init__()
        self._experiment, self._screen = experiment, Screen(experiment)
        self._slots: dict[str, int] = {}
        self._snapshots: dict[int, Snapshot] = {}
        self._due: dict[int, float] = {}
        self._began: dict[int, float] = {}
        self._interval = _LEAST_SECONDS
        self._ending, self._broken = threading.Event(), False
        self._drawer = threading.Thread(target=self._keep_drawing, daemon=True)

    def __enter__(self) -> Self:
        self._screen.__enter__()
        self._drawer.start()
        return self

    def __exit__(self, *_: Any) -> None:
        try:
            self._ending.set()
            self._drawer.join()
            self._draw(_SUMMARY_LINES)
        finally:
            self._screen.__exit__()

    def planned(self, runs: Sequence[Run]) -> None:
        super().planned(runs)
        labels = dict.fromkeys(run.model_label for run in runs)
        self._slots = {label: place % MOST_MODELS for place, label in enumerate(labels)}

    def progressed(self, run: Run, training: Training) -> None:
        super().progressed(run, training)
        now, slot = time.monotonic(), self._slots[run.model_label]
        age = now - self._began.setdefault(run.number, now)
        shown = self._snapshots.get(slot)
        if shown is None or (shown.run is run and training.finished):
            wanted = True
        elif shown.run is not run and shown.run.number in self._began and shown.fraction < 1:
            wanted = False
        elif training.finished and run.number >= self.runs - MOST_MODELS:
            wanted = True
        else:
            # A run that is over within a frame is shown at its end, and not at its start.
            wanted = now >= self._due[slot] and (training.finished or age > _LEAST_SECONDS)
        if wanted:
            self._take(slot, lambda: Snapshot.of(run, training))

    def finished(self, outcome: Outcome) -> None:
        super().finished(outcome)
        run, slot = outcome.run, self._slots[outcome.run.model_label]
        unheard = self._began.pop(run.number, None) is None
        # Of a run in another process, only the end is heard.
        if unheard and outcome.units and time.monotonic() >= self._due.get(slot, 0):
            self._take(slot, lambda: self._of_outcome(outcome))

    def _of_outcome(self, outcome: Outcome) -> Snapshot:
        net, source = outcome.network, self._experiment.source(outcome.run)
        assert net is not None
        metrics = metric_columns(self._experiment.scenario.history.metrics)
        measured = {"step", "signals", "units", *metrics}
        last = outcome.history[-1] if outcome.history else {}
        status = {name: value for name, value in last.items() if name not in measured}
        subject = Subject(net, source, outcome.streamed)
        return Snapshot(outcome.run, subject, status, outcome.history, 1)

    def _take(self, slot: int, snapshot: Callable[[], Snapshot]) -> None:
        began = time.thread_time()
        # If the network is unusable, that is for the run to find and say.
        with suppress(Exception):
            self._snapshots[slot] = snapshot()
        pause = (time.thread_time() - began) * len(self._snapshots) / _SHARE
        self._due[slot] = time.monotonic() + max(self._interval / 2, pause)

    def _keep_drawing(self) -> None:
        while not self._ending.wait(self._interval):
            began = time.thread_time()
            self._draw()
            self._interval = max(_LEAST_SECONDS, (time.thread_time() - began) / _SHARE)

    def _draw(self, spare: int = 0) -> None:
        if self._broken:
            return
        snapshots = [snapshot for _, snapshot in sorted(self._snapshots.copy().items())]
        try:
            self._screen.show(snapshots, Footer(self.fraction, self.described()), spare)
        except Exception as error:
            self._broken = True
            say(f"Warning: the runs go on without the dashboard: {error!r}", stderr=True)
