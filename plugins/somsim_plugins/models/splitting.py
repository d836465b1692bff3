"""Andrew's neuron splitting: its options and their defaults."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from somsim.plugin import (
    BadOption,
    Count,
    FirstAndLast,
    Learner,
    Model,
    Range,
    Setup,
    Topology,
)
from somsim_plugins.models.cell_axes import Direction

# At 1, two neighbours would get the same weight and never part again.
Share = Annotated[float, Range(0, 1, below=True)]
MAX_BATCH_VALUES = 2**28


class Splitting(Model):
    """Andrew's map, which grows from one unit by splits instead of shrinking a neighbourhood."""

    kind = "splitting"

    topology: Topology = Field(default="lattice", validate_default=True)
    """The arrangement at full size. A shape that is not given is chosen from the data."""
    direction: Direction = "toward"
    """Where a copy goes: along its cell's greatest variance, by a small random offset, by the same
    one for all copies, halfway to the next unit along the axis, or a short way toward it."""
    interaction: Annotated[tuple[Share, Share], FirstAndLast] = (0.85, 0.12)
    """How much a signal counts for its winner's neighbours: during growth, and at the end. With 0
    only the winner learns. A smaller last value lowers quantization error and raises topographic
    error."""
    neighbours: Literal[4, 8] = 4
    """On a square grid, whether diagonal units are neighbours (8) or not (4)."""
    interval: Count = 8
    """How many batches to learn from before each split."""
    final_batches: Count = 16
    """How many batches to learn from at full size."""
    batch: Count | None = None
    """The signals in a batch. Unset, 32 for each unit there is so far, or all rows if they are
    few or in their given order. The last three batches take all rows."""
    rate: Literal["full", "restarting", "falling"] = "full"
    """How far a batch moves a unit toward the mean of its signals: all the way, or 2 / (2 + i) of
    it, with the batches i counted from the last split ("restarting") or from the start."""
    splits: bool = True
    """false starts at full size, with all units near the mean, to show what splitting is worth."""

    @model_validator(mode="after")
    def _check_splits(self) -> Self:
        for key in ("direction", "interval"):
            if not self.splits and getattr(self, key) != Splitting.model_fields[key].default:
                raise BadOption(key, "does not apply without splits. Remove it.")
        return self

    def resolve(self, setup: Setup) -> Self:
        if (self.batch or 0) * setup.dim > MAX_BATCH_VALUES:
            most = MAX_BATCH_VALUES // setup.dim
            raise BadOption("batch", f"must be at most {most:,} with {setup.dim:,} columns")
        topology = self.topology.resolve(setup)
        if self.splits:
            topology.splits()  # One that cannot be split refuses before any run starts.
        return self.replace(topology=topology)

    def most_units(self) -> int:
        return self.topology.layout().size

    def build(self, setup: Setup) -> Learner:
        from somsim_plugins.models.splitting_learner import SplittingLearner

        return SplittingLearner(self, setup)
