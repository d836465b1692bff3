"""Reading users' data: files, data frames and arrays all become a `Table`.

A format's reader opens the data as `Cells`. A `Plan` decides, from a `Survey` of the first rows,
what part each column plays. A `Conversion` turns each batch into a table; `collect` joins these.
"""

from somsim.signals.reading.names import Wanted
from somsim.signals.reading.options import TableOptions
from somsim.signals.reading.read import (
    matching_batches,
    read_matching,
    read_signals,
    read_sompak_map,
    read_table,
)

__all__ = [
    "TableOptions",
    "Wanted",
    "matching_batches",
    "read_matching",
    "read_signals",
    "read_sompak_map",
    "read_table",
]
