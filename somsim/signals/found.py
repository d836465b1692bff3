"""One search of all a table's rows, which calibration, scores and the assignment share."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from somsim.arrays import Array
from somsim.kernels.search import Match
from somsim.signals.disk import DiskArray, Spool
from somsim.signals.passes import match
from somsim.signals.rows import PART_ROWS, Rows


@dataclass(frozen=True)
class Found:
    """The match of each row. That of many rows is kept on disk."""

    _columns: Any

    @classmethod
    def of(cls, rows: Rows, weights: Array, second: bool) -> "Found":
        def columns(part: Rows) -> Array:
            found = [column for column in match(part, weights, second) if column is not None]
            return np.column_stack(found)

        if rows.count <= PART_ROWS:
            return cls(columns(rows))
        spool = Spool()
        for _, part in rows.parts():
            spool.write(columns(part).data)
        return cls(DiskArray(spool, (rows.count, 4 if second else 2), np.float64))

    def __getitem__(self, which: slice | Array) -> Match:
        """Return the match of some rows, picked by a slice, their numbers or a mask."""
        if isinstance(which, np.ndarray) and which.dtype == bool:
            which = np.flatnonzero(which)
        winners, errors, *more = self._columns[which].T
        seconds = (more[0].astype(np.int64), more[1].copy()) if more else ()
        return Match(winners.astype(np.int64), errors.copy(), *seconds)
