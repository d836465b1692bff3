"""Listeners are told how runs go; an observer is a listener that a scenario can name."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from somsim.plugin.base import Plugin

if TYPE_CHECKING:
    from somsim.engine.outcome import Outcome, Run
    from somsim.engine.training import Training


class Listener:
    """Hears the events of the loop, on the thread of the run. It must change nothing."""

    @property
    def follows_every_run(self) -> bool:
        """Whether it must hear `progressed` of each run, which keeps them all in this process."""
        return type(self).progressed is not Listener.progressed

    def planned(self, runs: Sequence["Run"]) -> None:
        """These runs are about to start."""

    def stride(self, run: "Run", training: "Training") -> int | None:
        """Return the most steps that may pass before `progressed`; None leaves it to the loop."""
        return None

    def progressed(self, run: "Run", training: "Training") -> None:
        """The run has started, or has advanced by a chunk. `training.network()` is a snapshot."""

    def finished(self, outcome: "Outcome") -> None:
        """A run has ended, well or badly."""


class Observer(Plugin, Listener):
    """The options of a listener. Override the events that you need."""

    role = "observer"
