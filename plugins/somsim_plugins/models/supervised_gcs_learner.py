"""Growing Cell Structures with an output layer, whose error is the resource."""

from typing import TYPE_CHECKING

import numpy as np

from somsim.plugin import Array, Block, Setup, SomsimError, weighted_rate
from somsim_plugins.models.gcs_learner import GCSLearner
from somsim_plugins.models.readout import Readout

if TYPE_CHECKING:
    from somsim_plugins.models.supervised_gcs import SupervisedGCS

MAX_CLASSES = 1000


class SupervisedLearner(GCSLearner):
    options: "SupervisedGCS"

    def __init__(self, options: "SupervisedGCS", setup: Setup) -> None:
        super().__init__(options, setup, by_error=True)
        targets = setup.rows.take(np.arange(1)).targets
        self._classify = targets is not None and targets.dtype.kind != "f"
        known = np.concatenate(list(setup.rows.map(self._targets)))
        known = known[~np.isnan(known)]
        if len(known) == 0:
            raise SomsimError("there is nothing to predict. Name a `label` or a `target` column.")
        outputs = int(known.max()) + 1 if self._classify else 1
        if outputs > MAX_CLASSES:
            raise SomsimError(
                f"{outputs:,} classes are past the limit of {MAX_CLASSES:,}. "
                "To predict a number, name its column as `target`."
            )
        units = self._pace.units
        self.output_weights = np.full((units, outputs), 0.0 if self._classify else known.mean())
        self.grown_at = 0
        # Units can coincide, and a width of zero would divide by it.
        self._least_width = 1e-6 * (np.sqrt(setup.rows.moments.variance.max()) or 1.0)
        self._room = np.zeros(units), np.zeros(units, np.int64)

    def _targets(self, block: Block) -> Array:
        if block.targets is None:
            return np.full(len(block), np.nan)
        targets = block.targets.astype(np.float64)
        return np.where(targets < 0, np.nan, targets) if self._classify else targets

    def _run(self, block: Block, masses: Array) -> int:
        options, pace, rule = self.options, self._pace, self._rule
        rates = np.full(len(block), options.output_rate)
        if self.grown_at:
            pace = pace._replace(winner_rate=0.0, neighbour_rate=0.0)
            rule = rule._replace(removal_below=0)
            left = self.length - self.seen - np.arange(len(block))
            rates *= left / (self.length - self.grown_at)
        signals = self._targets(block), self._classify, weighted_rate(rates, masses)
        widths = options.width, self._least_width
        outputs = Readout(self.output_weights, *signals, *widths, *self._room)
        return self._call(block, masses, pace, rule, outputs)

    def _review(self) -> None:
        """After growth the outputs settle: the cells stand still, and the rate falls to 0."""
        super()._review()
        ends_here = self.grown_at or self.options.signals or self.options.until
        if self.seen == self.length and not ends_here:
            self.grown_at, self.length = self.seen, self.seen + self.seen // 2

    def arrays(self) -> dict[str, Array]:
        widths = self.options.width * self.mean_edge_lengths()
        return super().arrays() | {
            "rbf_widths": np.maximum(widths, self._least_width),
            "rbf_weights": self.output_weights[self.book.units],
        }
