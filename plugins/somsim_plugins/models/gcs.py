"""Fritzke's Growing Cell Structures: the options."""

from typing import Annotated, Literal

from somsim.plugin import Learner, NonNegative, Range, Setup
from somsim_plugins.models.growth.options import Growing


class CellStructure(Growing):
    """A growing network of whole simplices."""

    k: Annotated[int, Range(1, 64)] = 2
    """The dimension of the simplices: 1 for lines, 2 for triangles, 3 for tetrahedra."""
    closed: bool = False
    """Start without a border: from a ring for k = 1, or the surface of a tetrahedron for k = 2."""
    removal: NonNegative = 0.09
    """A unit that seldom wins is removed where the estimated density is below this share of the
    average. With 0 the network stays in one piece."""

    @property
    def first_units(self) -> int:
        return self.k + 1 + self.closed


class GCS(CellStructure):
    """Growing Cell Structures: simplices that split where signals fall, and part where none do."""

    kind = "gcs"

    resource: Literal["signals", "error"] = "signals"
    """What draws new units. Counting signals makes the units as dense as the data (GCS-1), and
    summing squared error lowers the quantization error (GCS-2)."""

    def build(self, setup: Setup) -> Learner:
        from somsim_plugins.models.gcs_learner import GCSLearner

        return GCSLearner(self, setup, by_error=self.resource == "error")


class GCS1(GCS):
    """Growing Cell Structures that count signals, so that all units win equally often."""

    kind = "gcs1"

    resource: Literal["signals"] = "signals"
    """What draws new units."""


class GCS2(GCS):
    """Growing Cell Structures that sum squared error, for a low quantization error."""

    kind = "gcs2"

    resource: Literal["error"] = "error"
    """What draws new units."""
