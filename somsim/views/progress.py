"""A progress bar over all runs of a scenario."""

from collections.abc import Sequence
from typing import Any, Self

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from somsim.engine.outcome import Outcome, Run
from somsim.engine.training import Training
from somsim.plugin import Listener
from somsim.views.terminal import console, printable


class ProgressBar(Listener):
    follows_every_run = False

    def __init__(self) -> None:
        terminal = console(stderr=True)
        self._bar = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TimeRemainingColumn(),
            console=terminal,
            transient=True,
            disable=not terminal.is_terminal,
        )
        self._task = self._bar.add_task("")
        self._fractions: dict[int, float] = {}

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: Any) -> None:
        self._bar.stop()

    def planned(self, runs: Sequence[Run]) -> None:
        self._bar.update(self._task, total=len(runs))

    def progressed(self, run: Run, training: Training) -> None:
        self._advance(run, training.fraction)

    def finished(self, outcome: Outcome) -> None:
        self._advance(outcome.run, 1.0)

    def _advance(self, run: Run, fraction: float) -> None:
        gain = fraction - self._fractions.get(run.number, 0.0)
        self._fractions[run.number] = fraction
        self._bar.update(self._task, advance=gain, description=printable(run))
