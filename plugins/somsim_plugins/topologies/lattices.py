"""Square grids, open or closed."""

from typing import ClassVar

from somsim.plugin import Layout, square_layout
from somsim_plugins.topologies.regular import Regular


class Lattice(Regular):
    """A square grid with any number of axes."""

    kind = "lattice"
    axes: ClassVar[int | None] = None
    wraps: ClassVar[tuple[bool, ...]] = ()

    def layout(self) -> Layout:
        return square_layout(self.sides, self.wraps or (False,) * len(self.sides), self.kind)


class Chain(Lattice):
    """Units in a line."""

    kind = "chain"
    axes = 1


class Ring(Lattice):
    """A chain whose ends are joined."""

    kind = "ring"
    axes = 1
    wraps = (True,)


class Cylinder(Lattice):
    """A sheet whose last column is joined to its first."""

    kind = "cylinder"
    axes = 2
    wraps = (False, True)


class Torus(Lattice):
    """A sheet whose rows and columns both wrap."""

    kind = "torus"
    axes = 2
    wraps = (True, True)
