"""Any distribution, changing in the course of a run."""

from collections.abc import Callable
from functools import cached_property
from typing import Annotated

import numpy as np
from pydantic import BeforeValidator, Field

from somsim.plugin import Array, BadOption, Block, Count, Dataset, Distribution, Generated, listed

Draw = Callable[[np.random.Generator, Array], Array | Block]


class Moving(Generated):
    """Goes through stages, each a distribution at an offset, and then starts again."""

    of: Annotated[list[Distribution], BeforeValidator(listed), Field(min_length=1)] = Field(
        default="ring", validate_default=True
    )
    """A distribution, or one for each stage. A table needs scale = "none"."""
    offsets: Annotated[list[list[float]], Field(min_length=1)] | None = None
    """What each stage adds to the signals, such as [[0, 0], [1, 0]]. Unset, a single distribution
    goes one unit along its first coordinate and back, and several stay where they are."""
    every: Count = 10_000
    """The signals from one stage to the next."""

    def _progress(self, fractions: Array) -> Array:
        """Return how far toward the next stage things are, at these fractions of a stage."""
        raise NotImplementedError

    @cached_property
    def _draws(self) -> list[Draw]:
        return [_draw_of(distribution) for distribution in self.of]

    def draw(self, rng: np.random.Generator, count: int) -> Block:
        return self.draw_at(rng, np.zeros(count, np.int64))

    def draw_at(self, rng: np.random.Generator, times: Array) -> Block:
        stage, within = np.divmod(times, self.every)
        progress = self._progress(within / self.every)
        block = self._mixed(rng, times, stage + (rng.random(len(times)) < progress))
        offsets = self._offsets(block.signals.shape[1])
        here, there = offsets[stage % len(offsets)], offsets[(stage + 1) % len(offsets)]
        block.signals = block.signals + here + progress[:, None] * (there - here)
        return block

    def _mixed(self, rng: np.random.Generator, times: Array, stages: Array) -> Block:
        """Draw each signal from its stage's distribution."""
        drawn = [draw(rng, times) for draw in self._draws]
        parts = [part if isinstance(part, Block) else Block(np.asarray(part)) for part in drawn]
        if len({part.signals.shape for part in parts}) > 1:
            dims = [part.signals.shape[1] for part in parts]
            raise BadOption("of", f"the distributions must agree in their dimension, not {dims}")
        if any(part.targets is None for part in parts):
            parts = [Block(part.signals, 0, part.row_weights) for part in parts]
        return Block.join(parts).pick(stages % len(parts) * len(times) + np.arange(len(times)))

    def _offsets(self, dim: int) -> Array:
        if self.offsets is None:
            return np.eye(2, dim, -1) * (len(self.of) == 1)
        if any(len(offset) != dim for offset in self.offsets):
            raise BadOption("offsets", f"each needs {dim} numbers, one for each coordinate")
        return np.array(self.offsets)


class Drifting(Moving):
    """Glides from each offset to the next, and fades from each distribution into the next."""

    kind = "drifting"

    def _progress(self, fractions: Array) -> Array:
        return fractions


class Jumping(Moving):
    """Rests at each offset and distribution, then jumps to the next."""

    kind = "jumping"

    def _progress(self, fractions: Array) -> Array:
        return np.zeros_like(fractions)


def _draw_of(distribution: Distribution) -> Draw:
    if isinstance(distribution, Generated):
        return distribution.draw_at
    if not isinstance(distribution, Dataset):
        raise BadOption("of", f"{distribution.kind!r} is neither generated nor a table")
    plain = {key: field.default for key, field in Dataset.model_fields.items()} | {"scale": "none"}
    for key, value in plain.items():
        if getattr(distribution, key) != value:
            remedy = 'Set scale = "none".' if key == "scale" else f"Remove `{key}`."
            raise BadOption("of", f"a table moves as it is, in its own units. {remedy}")
    table = distribution.read()
    values = np.asarray(table.values)
    mass = np.cumsum(np.ones(len(values)) if table.row_weights is None else table.row_weights)
    return lambda rng, times: values[mass.searchsorted(rng.random(len(times)) * mass[-1], "right")]
