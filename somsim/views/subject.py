"""A network together with the data that it is shown with."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from somsim.arrays import Array
from somsim.network.network import Network
from somsim.signals.rows import Block
from somsim.signals.source import Source
from somsim.signals.table import Table
from somsim.views.sheet import Sheet

DOTS = 4000
_MOST_VALUES = 2**21


class Sample(NamedTuple):
    """Some rows in the training space, few enough to draw."""

    signals: Array
    labels: Array | None = None
    row_weights: Array | None = None
    total: int = 0
    """How many rows they were drawn from."""


@dataclass(eq=False)
class Subject:
    net: Network
    data: Table | Source | None = None
    """A table that the user brought, or the source that the network learnt from."""
    streamed: int = 0
    """The moment at which a moving distribution is shown."""

    @classmethod
    def of(cls, net: Network, data: Any = None, **reading: Any) -> "Subject":
        return cls(net, None if data is None else net.read(data, **reading))

    @cached_property
    def sheet(self) -> Sheet:
        return Sheet.of(self.net)

    @property
    def table(self) -> Table | None:
        return self.data.table if isinstance(self.data, Source) else self.data

    def sample(self, most: int = DOTS) -> Sample:
        """Return at most so many rows, the same ones each time. Very wide rows come in fewer."""
        dim = self.net.dim
        most = min(most, max(20, _MOST_VALUES * max(1, most // DOTS) // dim))
        if (table := self.table) is not None:
            total = len(table.values)
            chosen = np.sort(np.random.default_rng(0).choice(total, min(most, total), False))
            labels, row_weights = (
                None if column is None else column[chosen]
                for column in (table.labels, table.row_weights)
            )
            signals = self.net.scaling.apply(np.asarray(table.values[chosen], np.float64))
            return Sample(signals, labels, row_weights, total)
        if isinstance(self.data, Source):
            rows = self.data.test(self.streamed)
            return _generated(rows.take(np.arange(min(most, rows.count))), rows.count)
        return Sample(np.empty((0, dim)))


def _generated(block: Block, total: int) -> Sample:
    classes = block.targets
    labels = None if classes is None or classes.dtype.kind == "f" else classes.astype(str)
    return Sample(block.signals, labels, block.row_weights, total)
