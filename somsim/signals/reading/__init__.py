"""Reading users' data: files, data frames and arrays all become a `Table`."""

from somsim.signals.reading.options import TableOptions
from somsim.signals.reading.read import matching_batches, read_matching, read_table
from somsim.signals.reading.sompak import SompakMap, read_sompak_map

__all__ = [
    "SompakMap",
    "TableOptions",
    "matching_batches",
    "read_matching",
    "read_sompak_map",
    "read_table",
]
