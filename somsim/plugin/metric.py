"""A metric turns a network and its test rows into one number."""

from typing import TYPE_CHECKING, Any, ClassVar, Literal

from somsim.plugin.base import Plugin

if TYPE_CHECKING:
    from somsim.plugin.trial import Trial


class Metric(Plugin):
    """The options of a measure of quality."""

    role = "metric"
    better: ClassVar[Literal["lower", "higher", "zero", "neither"]] = "lower"
    needs_runners_up: ClassVar[bool] = False
    """Set it if `measure` reads the runners-up, so that all metrics share one search."""

    def measure(self, trial: "Trial") -> float:
        """Return the value, or raise `Undefined` with the reason why there is none."""
        raise NotImplementedError


class Tallied(Metric):
    """A metric that follows from sums over the rows, and so scores any number in bounded memory."""

    def tally(self, trial: "Trial") -> Any:
        """Return sums over the rows of `trial`, which `+` joins with those of the next part."""
        raise NotImplementedError

    def finish(self, tally: Any, trial: "Trial") -> float:
        """Return the value for all rows. By default it is the tally over the number of rows."""
        return tally / trial.hits.sum()

    def measure(self, trial: "Trial") -> float:
        return self.finish(trial.tally(self), trial)
