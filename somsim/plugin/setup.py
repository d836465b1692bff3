"""What a model may know when it is built. The holdout and the test signals are not part of it."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from somsim.arrays import Array
from somsim.errors import SomsimError, Undefined
from somsim.kernels.tiles import Codebook
from somsim.network.calibration import with_answers
from somsim.network.layout import Layout
from somsim.network.network import Network
from somsim.plugin.metric import Metric
from somsim.plugin.trial import Trial
from somsim.signals.rows import Block, Rows
from somsim.signals.seeds import generator
from somsim.signals.source import Source

if TYPE_CHECKING:
    from somsim.plugin.model import Learner

MAX_WEIGHTS = 2**28
MAX_DEFAULT_UNITS = 2500


class Setup:
    """The training data and the seed of one run, in the training space."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.seed, self.dim, self.scaling = source.seed, source.dim, source.scaling
        self.generated, self.shuffled = source.table is None, source.shuffled

    @property
    def rows(self) -> Rows:
        """The training rows, with their `count`, `moments` and `principal_axes`."""
        return self._source.rows

    @property
    def columns(self) -> list[str] | None:
        """The names of the columns, where the data has any."""
        table = self._source.table
        return table.columns if table is not None and table.named else None

    def rng(self, role: str) -> np.random.Generator:
        """Return a new generator that depends on the seed and `role` alone."""
        return generator(self.seed, "model", role)

    def sample(self, count: int, role: str = "start") -> Array:
        """Return random rows, different ones while there are enough, with means in their gaps."""
        self.check_size(count)
        rng, rows = self.rng(role), self.rows
        chosen = np.resize(rng.choice(rows.count, min(count, rows.count), replace=False), count)
        signals = rows.take(chosen).signals
        return np.where(np.isnan(signals), rows.moments.mean, signals)

    def distinct_rows(self, most: int) -> int:
        """Count the different rows that have values and weight, up to `most`."""
        rows, seen, start = self.rows, set[bytes](), 0
        while len(seen) < most and start < rows.count:
            stop = min(start + max(2 * most, min(start, 2**14)), rows.count)
            block, start = rows.take(np.arange(start, stop)), stop
            gaps = np.isnan(block.signals)
            counted = ~gaps.all(axis=1)
            if block.row_weights is not None:
                counted &= block.row_weights > 0
            # Adding zero makes -0.0 and 0.0 the same bytes.
            signals = np.where(gaps, np.inf, block.signals + 0)[counted]
            seen.update(signals.view(f"V{signals.itemsize * self.dim}").ravel().tolist())
        return min(len(seen), most)

    def codebook(self, weights: Array, capacity: int = 0) -> Codebook:
        """Return a codebook for these signals that holds `weights`, with room for `capacity`."""
        self.check_size(capacity)
        spaced = np.arange(0, self.rows.count, self.rows.count // 64 + 1)
        return Codebook.of(weights, self.rows.take(spaced).signals, capacity)

    def relative_weights(self, block: Block) -> Array:
        """Return each signal's row weight over the mean row weight; ones if there are none."""
        if block.row_weights is None:
            return np.ones(len(block))
        return block.row_weights / self._mean_row_weight

    @cached_property
    def _mean_row_weight(self) -> float:
        total = self.rows.fold(lambda leaf: leaf.masses.sum(), np.add)
        return total / self.rows.count

    def default_units(self) -> int:
        """Return about 5 sqrt(rows), capped; 100 for a generated distribution."""
        if self.generated:
            return 100
        count = self.rows.count
        return min(round(5 * count**0.5), count, MAX_DEFAULT_UNITS, MAX_WEIGHTS // self.dim)

    def check_size(self, units: int) -> None:
        """Refuse a network that is too large, before anything is allocated for it."""
        if units * self.dim > MAX_WEIGHTS:
            raise SomsimError(
                f"{units:,} units of {self.dim:,} columns are past the limit of "
                f"{MAX_WEIGHTS:,} weights. Ask for fewer units."
            )

    def check_weights(self, weights: Array) -> None:
        """Raise what counts as the model's fault, unless these can be a network's weights."""
        if weights.ndim != 2 or weights.shape[1] != self.dim or len(weights) == 0:
            raise ValueError(f"the weights must be (units, {self.dim}), not {weights.shape}")
        if not np.isfinite(weights).all():
            raise ValueError("the weights are NaN or infinite")

    def network(self, learner: "Learner") -> Network:
        """Return a copy of the learner's network as it stands."""
        weights = np.array(learner.weights, np.float64, order="C")
        self.check_weights(weights)
        layout = learner.layout or Layout(len(weights), kind="none")
        if layout.size != len(weights):
            raise ValueError(f"it has {len(weights)} weights but a layout of {layout.size} units")
        return Network(self.scaling.project(weights), layout, self.scaling, self.columns, self.seed)

    def measure(self, metric: Metric, learner: "Learner") -> float:
        """Score the learner on the training rows, as a stopping rule may."""
        net, source = replace(self.network(learner), arrays=learner.arrays()), self._source
        setting = self.rows, [metric], source.table, source.trained
        with suppress(Undefined):
            return metric.measure(Trial(net, *setting))
        # Labelling the units takes further passes, so it waits for a metric that needs it.
        return metric.measure(Trial(with_answers(net, source), *setting))
