"""The exported functions that need no engine."""

from pathlib import Path
from typing import Any

import numpy as np

from somsim.arrays import Array, matrix
from somsim.errors import SomsimError
from somsim.kernels.threads import thread_count
from somsim.network.file import load_network
from somsim.network.network import Network
from somsim.signals.passes import match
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
    weights = matrix(weights, "weights")
    if weights.shape[1] != rows.dim:
        raise SomsimError(f"the signals have {rows.dim} columns and the weights {weights.shape[1]}")
    if len(weights) == 0 or not np.isfinite(weights).all():
        raise SomsimError("weights must have at least one row, and only finite values")
    return match(rows, weights).winners
