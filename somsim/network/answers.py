"""What a network says about new rows."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from somsim.arrays import Array
from somsim.errors import Undefined
from somsim.kernels.search import Match
from somsim.network.distances import squared_distances
from somsim.signals.passes import match
from somsim.signals.rows import Block, Rows

if TYPE_CHECKING:
    from somsim.network.network import Network


class Answers:
    """The answers for some rows, which share one search. A row with no values gets "" or NaN."""

    def __init__(self, net: "Network", rows: Rows, found: Match | None = None) -> None:
        self._net, self._rows = net, rows
        found = found or match(rows, net.scaled_weights)
        self.winners, self._errors = found.winners, found.errors

    @property
    def distances(self) -> Array:
        return np.sqrt(self._errors)

    @cached_property
    def outlier_scores(self) -> Array:
        """The distance to the winner, as if each gap lay as far off as the other values do."""
        gaps = np.concatenate(list(self._rows.map(lambda b: np.isnan(b.signals).sum(axis=1))))
        return np.sqrt(self._errors * (self._rows.dim / np.maximum(self._rows.dim - gaps, 1)))

    @property
    def classes(self) -> tuple[Array, Array]:
        """Labels, and each row's place among them. The last is "", at place -1."""
        arrays = self._net.arrays
        if "rbf_classes" in arrays:
            names = arrays["rbf_classes"]
            places = np.where(self.winners < 0, -1, self._outputs().argmax(axis=1))
        elif "labels" in arrays:
            names, places = arrays.get("filled_labels", arrays["labels"]), self.winners
        else:
            raise Undefined("the network has no labels. Train it with a `label` column.")
        return np.append(names, "").astype(object), places

    @property
    def labels(self) -> Array:
        names, places = self.classes
        return names[places]

    @property
    def predictions(self) -> Array:
        arrays = self._net.arrays
        if "targets" not in arrays:
            raise Undefined("the network has no targets. Train it with a `target` column.")
        supervised = "rbf_weights" in arrays and "rbf_classes" not in arrays
        values = self._outputs()[:, 0] if supervised else arrays["targets"][self.winners]
        return np.where(self.winners < 0, np.nan, values)

    def filled(self, values: Array) -> Array:
        """Return the rows as they were read, with the winner's weight in each gap."""
        if self._net.scaling.cosine:
            raise Undefined("under cosine distance a weight is only a direction, and fills no gap")
        values = np.array(values)
        rows, columns = np.nonzero(np.isnan(values) & (self.winners >= 0)[:, None])
        values[rows, columns] = self._net.weights[self.winners[rows], columns]
        return values

    def _outputs(self) -> Array:
        return np.vstack(list(self._rows.map(self._radial_basis)))

    def _radial_basis(self, block: Block) -> Array:
        """Return the outputs of a supervised network: a mean by exp(-distance^2 / width^2)."""
        weights, arrays = self._net.scaled_weights, self._net.arrays
        outputs, spreads = [], np.maximum(arrays["rbf_widths"] ** 2, 1e-200)
        for signals in np.array_split(block.signals, 1 + len(block) * len(weights) // 2**18):
            exponents = squared_distances(signals, weights) / spreads
            active = np.exp(exponents.min(axis=1, keepdims=True) - exponents)
            active /= active.sum(axis=1, keepdims=True)
            # Unlike a matrix product, einsum gives a row the same result in any batch.
            outputs.append(np.einsum("ru,uo->ro", active, arrays["rbf_weights"]))
        return np.vstack(outputs)
