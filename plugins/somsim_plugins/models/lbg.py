"""The Linde-Buzo-Gray vector quantiser: its options and their defaults."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import model_validator

from somsim.plugin import BadOption, Fraction, Learner, Model, Range, Setup, Units
from somsim_plugins.models.cell_axes import Direction


class LBG(Model):
    """Linde, Buzo and Gray's quantiser: units at the centroids of their cells, grown by splits."""

    kind = "lbg"

    units: Units | None = None
    """The size of the codebook, at most the number of distinct rows. Unset, about 5 sqrt(rows)."""
    growth: Literal["ranked", "doubling"] = "ranked"
    """"ranked" splits the widest cells first and gives the better codebook. "doubling" splits all
    at once, which gives the bit numbering, hypercube edges and the tree of codebooks."""
    direction: Direction = "variance"
    """Where a copy goes: along its cell's greatest variance, by a small random offset, by the same
    one for all copies, halfway to the nearest other unit, or a short way toward it."""
    relocations: Annotated[int, Range(0)] | None = None
    """Ranked growth: the most attempts to move useless units to crowded cells. More gives a
    slightly better codebook. Unset, 20 on small problems and down to 1 on large ones."""
    tolerance: Fraction | None = None
    """Passes end when the error falls by less than this share. Unset, 0.001 on large problems and
    less on small ones."""

    @model_validator(mode="after")
    def _check_relocations(self) -> Self:
        if self.growth == "doubling" and self.relocations:
            raise BadOption("relocations", 'would spoil the bit numbering of growth = "doubling"')
        return self

    _exact: bool = True
    """False where the size is only a default, which may give way to the data."""

    def resolve(self, setup: Setup) -> Self:
        wanted = self.units or setup.default_units()
        setup.check_size(wanted)
        units = setup.distinct_rows(wanted)
        if self.units and units < self.units:
            raise BadOption(
                "units", f"{self.units:,} is more than the {units:,} distinct rows. Ask for fewer."
            )
        work = setup.rows.count * units * setup.dim
        defaults = {
            "relocations": int(np.clip(3e8 // work, 1, 20)) if self.growth == "ranked" else 0,
            "tolerance": float(f"{min(work * 1e-11, 1e-3):.0e}"),
        }
        unset = {key: value for key, value in defaults.items() if not self.given(key)}
        resolved = self.replace(units=units, **unset)
        resolved._exact = self.given("units") or self.growth != "ranked"
        return resolved

    def most_units(self) -> int | None:
        return self.units

    def build(self, setup: Setup) -> Learner:
        from somsim_plugins.models.lbg_learner import Doubling, Ranked

        return (Ranked if self.growth == "ranked" else Doubling)(self, setup)
