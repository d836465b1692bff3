"""The row-by-row result: which unit each row belongs to."""

from typing import Any

import numpy as np

from somsim.network.network import Network
from somsim.signals.passes import match
from somsim.signals.table import Table


def assignment(net: Network, table: Table) -> dict[str, Any]:
    """Return columns with an entry for each row, in the order of the table."""
    found = match(net.rows(table), net.scaled_weights)
    columns = {"id": np.arange(1, len(found.winners) + 1) if table.ids is None else table.ids}
    if table.labels is not None:
        columns["label"] = table.labels
    return columns | {"unit": found.winners, "distance": np.sqrt(found.errors)}
