"""A topology describes a fixed arrangement of units, and how it grows by splits."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from somsim.arrays import Array
from somsim.network.layout import Layout
from somsim.options import BadOption
from somsim.plugin.base import Plugin
from somsim.plugin.setup import Setup


class Split(NamedTuple):
    """One step of growth, in which each unit gets one copy or none."""

    layout: Layout
    """The network after the split."""
    parents: Array
    """For each of its units, the old unit that it comes from. Of two, the later is the copy."""
    ahead: Array | None = None
    """For each old unit, the old unit beyond its copy's place; -1 at an open end. Leave it out
    where the split opens a new axis."""
    behind: Array | None = None
    """The same on the other side. At an open end the copy goes away from this unit."""


class Topology(Plugin):
    """The options of an arrangement of units."""

    role = "topology"
    usual_kind = "lattice"

    def resolve(self, setup: Setup) -> Self:
        """Return a copy whose size, if it was not given, suits the data."""
        return self

    def layout(self) -> Layout:
        """Return the units and their edges. It is called on what `resolve` returned."""
        raise NotImplementedError

    def splits(self) -> Iterable[Split]:
        """Return the splits that lead from one unit to `layout`, if there is such a way."""
        raise BadOption(
            "topology",
            f"a {self.kind} cannot be grown by splits. Choose a regular topology, such as a "
            "lattice, or set splits = false.",
        )
