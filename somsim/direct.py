"""The exported functions that need no engine."""

from pathlib import Path
from typing import Any

from somsim.arrays import Array, matrix
from somsim.kernels.threads import thread_count
from somsim.network.file import load_network
from somsim.network.network import Network
from somsim.signals import passes
from somsim.signals.reading import TableOptions, read_table
from somsim.signals.rows import Rows
from somsim.signals.table import Table


def load(path: str | Path) -> Network:
    """Open a network file or a SOM_PAK map. It runs no code and needs no plugin."""
    return load_network(Path(path))


def read(data: Any, **options: Any) -> Table:
    """Read a table as the `file` distribution would, without scaling it.

    Returns
    -------
    Table
        With `.values` (NaN for a gap), `.columns`, `.labels` and `.notes`.
    """
    return read_table(data, TableOptions.parse(options), in_memory=True)


def winners(signals: Any, weights: Any, threads: int | None = None) -> Array:
    """Return the index of the nearest weight for each signal.

    The result equals a brute-force search in float64, with the lowest index on a tie. A NaN in a
    signal is a gap and is skipped; a signal with no values gets -1.

    Examples
    --------
    >>> winners([[0.2], [0.9]], [[0.0], [1.0]]).tolist()
    [0, 1]
    """
    rows = Rows(matrix(signals, "signals"), threads=thread_count(threads))
    return passes.winners(rows, matrix(weights, "weights"))
