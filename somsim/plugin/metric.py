"""A metric turns a network and its test rows into one number."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np

from somsim.arrays import Array
from somsim.errors import Undefined
from somsim.kernels.search import Match
from somsim.network.answers import Answers
from somsim.network.calibration import Truth
from somsim.plugin.base import Plugin
from somsim.signals.passes import match
from somsim.signals.rows import Block, Rows
from somsim.signals.seeds import generator
from somsim.signals.table import Table

if TYPE_CHECKING:
    from somsim.network.network import Network


class Metric(Plugin):
    """The options of a measure of quality."""

    role = "metric"
    better: ClassVar[Literal["lower", "higher", "zero", "neither"]] = "lower"
    needs_runners_up: ClassVar[bool] = False
    """Set it if `measure` reads the runners-up, so that all metrics share one search."""

    def measure(self, trial: "Trial") -> float:
        """Return the value, or raise `Undefined` with the reason why there is none."""
        raise NotImplementedError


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
        which: Array | None = None,
    ) -> None:
        """`which` marks the table's rows that `rows` are, where they are not all of them."""
        self.net, self.weights, self.layout = net, net.scaled_weights, net.layout
        self.rows, self.table, self._which = rows, table, which
        self.notes: list[str] = []
        """What a metric wants said beside its value, such as the size of its sample."""
        self._second = any(metric.needs_runners_up for metric in metrics)

    def rng(self, role: str) -> np.random.Generator:
        """Return a new generator that depends on the network's seed and `role` alone."""
        return generator(self.net.seed or 0, "metric", role)

    @cached_property
    def _match(self) -> Match:
        return match(self.rows, self.weights, self._second)

    @cached_property
    def valued(self) -> Array | slice:
        """Picks the rows that have values."""
        valued = self._match.winners >= 0
        if not valued.any():
            raise Undefined("no row has a value")
        return slice(None) if valued.all() else np.flatnonzero(valued)

    @cached_property
    def _block(self) -> Block:
        return self.rows.all().pick(self.valued)

    @property
    def signals(self) -> Array:
        """The rows themselves, with NaN for a gap."""
        return self._block.signals

    @property
    def row_weights(self) -> Array | None:
        return self._block.row_weights

    @property
    def targets(self) -> Array | None:
        return self._block.targets

    @cached_property
    def classes(self) -> tuple[Array, Array]:
        """The distinct labels, and each row's place among them; -1 for a row without one."""
        names, classes, *_ = Truth.of(self.rows, self.table, self._which)
        if names is None or classes is None:
            raise Undefined("the data has no `label` column")
        if len(classes) != self.rows.count:
            raise Undefined("labels are at hand only for the final score")
        return names, classes[self.valued]

    @cached_property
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

    @cached_property
    def hits(self) -> Array:
        """The rows that each unit wins, counted with their row weights."""
        return np.bincount(self.winners, self.row_weights, len(self.weights))

    def mean(self, values: Array) -> float:
        """Average a value for each row, by the row weights."""
        return float(np.average(values, weights=self.row_weights))

    def require_edges(self) -> None:
        """Declare the metric undefined if the units have no neighbours."""
        if len(self.layout.edges) == 0:
            raise Undefined("the network has no edges")
