"""A network on its test rows: the one search that all metrics share."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from somsim.arrays import Array
from somsim.errors import Undefined
from somsim.kernels.search import Match
from somsim.network.answers import Answers
from somsim.network.calibration import Truth
from somsim.plugin.metric import Metric, Tallied
from somsim.signals.found import Found
from somsim.signals.passes import match
from somsim.signals.rows import PART_ROWS, Rows
from somsim.signals.seeds import generator
from somsim.signals.table import Table

if TYPE_CHECKING:
    from somsim.network.network import Network

Value = TypeVar("Value")


class _lazy(cached_property[Value]):
    """Python 3.11's has one lock for all instances, so runs would take turns to be scored."""

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        if instance is None:
            return self
        return vars(instance).setdefault(self.attrname, self.func(instance))


class Trial:
    """A network and the rows that it is scored on, in the training space.

    The arrays with an entry for each row leave out the rows that have no values.
    """

    def __init__(
        self,
        net: "Network",
        rows: Rows,
        metrics: Sequence[Metric] = (),
        table: Table | None = None,
        which: Array | slice | None = None,
        found: Found | None = None,
    ) -> None:
        """`which` picks the table's rows that `rows` are, where they are not all of them."""
        self.net, self.weights, self.layout = net, net.scaled_weights, net.layout
        self.rows, self.table, self._which, self._found = rows, table, which, found
        self.notes: list[str] = []
        """What a metric wants said beside its value, such as the size of its sample."""
        self._metrics, self._is_large = metrics, rows.count > PART_ROWS
        self._tallies: dict[Any, Any] = {}
        self._second = any(metric.needs_runners_up for metric in metrics)

    def rng(self, role: str) -> np.random.Generator:
        """Return a new generator that depends on the network's seed and `role` alone."""
        return generator(self.net.seed or 0, "metric", role)

    @_lazy
    def _match(self) -> Match:
        if self._found is not None:
            return self._found[slice(None) if self._which is None else self._which]
        return match(self.rows, self.weights, self._second)

    @_lazy
    def valued(self) -> Array | slice:
        """Picks the rows that have values."""
        valued = self._match.winners >= 0
        if not valued.any():
            raise Undefined("no row has a value")
        return slice(None) if valued.all() else np.flatnonzero(valued)

    @_lazy
    def signals(self) -> Array:
        """The rows themselves, with NaN for a gap."""
        return self.rows.all().signals[self.valued]

    @_lazy
    def _beside(self) -> list[Array | None]:
        return [None if column is None else column[self.valued] for column in self.rows.beside()]

    @property
    def row_weights(self) -> Array | None:
        return self._beside[0]

    @property
    def targets(self) -> Array | None:
        return self._beside[1]

    @_lazy
    def classes(self) -> tuple[Array, Array]:
        """The distinct labels, and each row's place among them; -1 for a row without one."""
        names, classes, *_ = Truth.of(self.rows, self.table, self._which)
        if names is None or classes is None:
            raise Undefined("the data has no `label` column")
        return names, classes[self.valued]

    @_lazy
    def answers(self) -> Answers:
        """What the network says about all rows, those without values too."""
        return Answers(self.net, self.rows, self._match)

    @property
    def winners(self) -> Array:
        return self._match.winners[self.valued]

    @property
    def errors(self) -> Array:
        """The squared distance from each row to its winner."""
        return self._match.errors[self.valued]

    @property
    def runners_up(self) -> Array:
        """The second nearest unit of each row."""
        if len(self.weights) < 2:
            raise Undefined("the network has one unit")
        if self._match.runners_up is None:
            self._match = match(self.rows, self.weights, second=True)
        assert self._match.runners_up is not None
        return self._match.runners_up[self.valued]

    @property
    def hits(self) -> Array:
        """The rows that each unit wins, counted with their row weights."""
        return self._tallied(_hits)

    @property
    def count(self) -> int:
        """The number of rows that have values."""
        return int(self._tallied(_count))

    def tally(self, metric: Tallied) -> Any:
        """Return a metric's tally over all rows."""
        return self._tallied(metric.tally)

    def _tallied(self, tally: Callable[["Trial"], Any]) -> Any:
        if tally not in self._tallies:
            self._tallies |= self._sweep(tally) if self._is_large else {tally: tally(self)}
        found = self._tallies[tally]
        if isinstance(found, Exception):
            raise found
        return found

    def _sweep(self, asked: Callable[["Trial"], Any]) -> dict[Any, Any]:
        """Search the rows once, a part at a time, for every tally that will be asked for."""
        coming = [metric.tally for metric in self._metrics if isinstance(metric, Tallied)]
        tallies = {asked, _hits, _count, *coming} - set(self._tallies)
        totals: dict[Any, Any] = {}
        faults: dict[Any, Exception] = {}
        numbers = np.flatnonzero(self._which) if isinstance(self._which, np.ndarray) else None
        for which, rows in self.rows.parts():
            picked = which if numbers is None else numbers[which]
            part = Trial(self.net, rows, self._metrics, self.table, picked, self._found)
            if (part._match.winners < 0).all():
                continue
            for tally in tallies - set(faults):
                try:
                    totals[tally] = totals[tally] + tally(part) if tally in totals else tally(part)
                except Exception as fault:  # It is raised when its own metric asks.
                    faults[tally] = fault
        return dict.fromkeys(tallies, Undefined("no row has a value")) | totals | faults

    def sum(self, values: Array) -> float:
        """Add up a value for each row, by the row weights."""
        weights = self.row_weights
        return float(np.sum(values if weights is None else values * weights, dtype=np.float64))

    def mean(self, values: Array) -> float:
        """Average a value for each row, by the row weights."""
        return float(np.average(values, weights=self.row_weights))

    def require_edges(self) -> None:
        """Declare the metric undefined if the units have no neighbours."""
        if len(self.layout.edges) == 0:
            raise Undefined("the network has no edges")


def _hits(trial: Trial) -> Array:
    return np.bincount(trial.winners, trial.row_weights, len(trial.weights))


def _count(trial: Trial) -> int:
    return len(trial.winners)
