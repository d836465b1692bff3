"""A table of data as it was read: the numbers to train on, and what goes with each row."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from somsim.arrays import Array


@dataclass(frozen=True)
class Table:
    """Unscaled values with NaN for a gap, and one entry for each row in every other array."""

    values: Array
    """Those of a large file stay on disk: index them by rows, or load them with `np.asarray`."""
    columns: list[str]
    named: bool = False
    """Whether the column names came with the data, so that they can be matched by name."""
    labels: Array | None = None
    """Text; empty where a row has none."""
    ids: Any = None
    """Text, as a polars Series. Like the carried columns, it is sliced if it is on disk."""
    row_weights: Array | None = None
    targets: Array | None = None
    """A numeric column to predict, which is not trained on."""
    carried: dict[str, Any] = field(default_factory=dict)
    """The other columns, by name."""
    notes: list[str] = field(default_factory=list)
    """What the reader decided, such as a column that it left out."""
    roles: dict[str, str] = field(default_factory=dict)
    """The name of the column that plays each part: label, id, target and row_weights."""
    missing: list[str] = field(default_factory=list)
    """The spellings of a gap that were given beside the usual ones."""
    picked: list[int] = field(default_factory=list)
    """Where columns were chosen from data without names: the place among `columns` of each of
    the data's own, or -1."""

    @cached_property
    def classes(self) -> tuple[Array, Array]:
        """The distinct labels in order, and each row's place among them; -1 for no label."""
        assert self.labels is not None
        # Hashing the labels is several times faster than sorting them.
        names = sorted({*self.labels} - {""})
        places = {name: place for place, name in enumerate(names)} | {"": -1}
        numbers = np.fromiter(map(places.__getitem__, self.labels), np.int64, len(self.labels))
        return np.array(names, self.labels.dtype), numbers
