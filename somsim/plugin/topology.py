"""A topology describes a fixed arrangement of units."""

from typing import Self

from somsim.network.layout import Layout
from somsim.plugin.base import Plugin
from somsim.plugin.setup import Setup


class Topology(Plugin):
    """The options of an arrangement of units."""

    role = "topology"

    def resolve(self, setup: Setup) -> Self:
        """Return a copy whose size, if it was not given, suits the data."""
        return self

    def layout(self) -> Layout:
        """Return the units and their edges. It is called on what `resolve` returned."""
        raise NotImplementedError
