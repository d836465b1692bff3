"""Keeping an observer's fault from costing a run its results."""

from collections.abc import Sequence
from typing import Any

from somsim.engine.blame import blaming
from somsim.engine.outcome import Outcome, Run
from somsim.engine.training import Training
from somsim.errors import PluginError, SomsimError
from somsim.plugin import Listener, Observer


class Guard(Listener):
    """Passes events on. A run on which the observer fails goes on unobserved, and reports it."""

    def __init__(self, observer: Observer) -> None:
        self._observer = observer
        self._faults: dict[int, Exception] = {}

    @property
    def follows_every_run(self) -> bool:
        return self._observer.follows_every_run

    def _tell(self, run: Run, event: str, *arguments: Any) -> Any:
        if run.number not in self._faults:
            try:
                with blaming(self._observer):
                    return getattr(self._observer, event)(*arguments)
            except (SomsimError, PluginError) as fault:
                self._faults[run.number] = fault
        return None

    def planned(self, runs: Sequence[Run]) -> None:
        self._tell(runs[0], "planned", runs)

    def stride(self, run: Run, training: Training) -> int | None:
        return self._tell(run, "stride", run, training)

    def progressed(self, run: Run, training: Training) -> None:
        self._tell(run, "progressed", run, training)

    def finished(self, outcome: Outcome) -> None:
        self._tell(outcome.run, "finished", outcome)
        outcome.error = outcome.error or self._faults.pop(outcome.run.number, None)
