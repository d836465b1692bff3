"""SOM_PAK map files as networks."""

from pathlib import Path

import numpy as np

from somsim.network.grids import hex_layout, square_layout
from somsim.network.network import Network
from somsim.signals.reading import read_sompak_map
from somsim.signals.scaling import Scaling


def load_sompak(path: Path) -> Network:
    found = read_sompak_map(path)
    shape = (found.rows, found.columns)
    layout = (hex_layout if found.hexagonal else square_layout)(shape, (False, False))
    weights = np.array(found.weights, np.float64)
    net = Network(weights, layout, Scaling.none(weights.shape[1]), found.names)
    net.model = {"neighbourhood": "bubble" if found.bubble else "gaussian"}
    if any(found.labels):
        net.arrays["labels"] = np.array([labels[0] if labels else "" for labels in found.labels])
    return net
