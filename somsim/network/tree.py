"""The tree of codebooks in a network whose units are numbered by their splits."""

from typing import TYPE_CHECKING, Any

import numpy as np

from somsim.arrays import Array
from somsim.errors import SomsimError, Undefined
from somsim.kernels.jit import kernel
from somsim.signals.rows import Rows

if TYPE_CHECKING:
    from somsim.network.network import Network


class CodeTree:
    """Bit i of a unit's number says whether it descends from a copy made in split i.

    So the lowest b bits name its ancestor after b splits. An ancestor's weight is the mean of
    the training rows that its descendants won, which is the best guess from those bits.
    """

    def __init__(self, net: "Network") -> None:
        if "tree_counts" not in net.arrays:
            raise Undefined(
                'the network has no tree of codebooks. Train lbg with growth = "doubling".'
            )
        weights, counts = net.scaled_weights, net.arrays["tree_counts"]
        self._net, self.bits = net, (len(weights) - 1).bit_length()
        self.levels = [weights]
        """The codebook after each number of splits, in the training space."""
        for bit in reversed(range(self.bits)):
            size = 2**bit
            copies, weights = weights[size:], weights[:size].copy()
            gained, counts = counts[size:], counts[:size].copy()
            counts[: len(copies)] += gained
            share = gained / np.where(gained > 0, counts[: len(copies)], 1)
            weights[: len(copies)] += share[:, None] * (copies - weights[: len(copies)])
            self.levels.insert(0, weights)

    def search(self, data: Any) -> Array:
        """Return a unit for each row of raw data by one comparison a bit, or -1 if it is empty.

        It is not always the nearest unit; `Network.winners` is.
        """
        return self.descend(self._net.rows(self._net.read(data)), self.bits)[0]

    def decode(self, units: Any, bits: int | None = None) -> Array:
        """Return the vectors, in the data's own units, that the lowest bits of `units` name."""
        bits, units = self._depth(bits), np.asarray(units)
        if units.size and units.max() >= len(self.levels[-1]):
            raise SomsimError(f"the network has no unit {units.max()}")
        decoded = self._net.scaling.invert(self.levels[bits])[units % 2**bits]
        return np.where(units[..., None] < 0, np.nan, decoded)

    def descend(self, rows: Rows, bits: int | None = None) -> tuple[Array, Array]:
        """Return the unit that each row reaches after so many bits, and its squared distance."""
        nodes = np.concatenate(self.levels[: self._depth(bits) + 1])
        units, errors = zip(*rows.map(lambda leaf: _descend(leaf.signals, nodes)), strict=True)
        return np.concatenate(units), np.concatenate(errors)

    def _depth(self, bits: int | None) -> int:
        if bits is not None and not 0 <= bits <= self.bits:
            raise Undefined(f"bits: must be from 0 to the network's {self.bits}, not {bits}")
        return self.bits if bits is None else bits


@kernel
def _descend(signals: Array, nodes: Array) -> tuple[Array, Array]:
    """`nodes` holds the levels one after another, so the level of `size` starts at size - 1."""
    units, errors = np.empty(len(signals), np.int64), np.empty(len(signals))
    for i in range(len(signals)):
        unit, size, error = 0, 1, _distance(signals, i, nodes, 0)
        while 2 * size - 1 < len(nodes):
            node = 2 * size - 1 + unit
            error = _distance(signals, i, nodes, node)
            if node + size < len(nodes):
                to_copy = _distance(signals, i, nodes, node + size)
                unit, error = (unit + size, to_copy) if to_copy < error else (unit, error)
            size *= 2
        units[i], errors[i] = unit if error == error else -1, error
    return units, errors


@kernel(allocates=False, fastmath={"reassoc"})
def _distance(signals: Array, i: int, nodes: Array, node: int) -> float:
    total, seen = 0.0, 0
    for j in range(signals.shape[1]):
        step = signals[i, j] - nodes[node, j]
        total += step * step if step == step else 0.0
        seen += step == step
    return total if seen else np.nan
