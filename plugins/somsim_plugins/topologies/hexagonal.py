"""The hexagonal sheet."""

from typing import Literal, Self

from pydantic import model_validator

from somsim.plugin import BadOption, Layout, Setup, hex_layout
from somsim_plugins.topologies.regular import Regular


class Hex(Regular):
    """A sheet in which a unit has six neighbours. Odd rows shift right by half a step."""

    kind = "hex"

    wrap: Literal[False, True, "rows", "columns"] = False
    """true makes a torus, "columns" or "rows" a cylinder. Rows wrap only in an even number."""

    @property
    def wraps(self) -> tuple[bool, bool]:
        return self.wrap in (True, "rows"), self.wrap in (True, "columns")

    @model_validator(mode="after")
    def _check_rows(self) -> Self:
        if self.shape and self.wraps[0] and self.shape[0] % 2:
            raise BadOption(
                "shape", f"hexagonal rows wrap only in an even number, not {self.shape[0]}"
            )
        return self

    def _shape_for(self, units: int, setup: Setup) -> tuple[int, ...]:
        rows, columns = super()._shape_for(units, setup)
        if self.wraps[0] and rows % 2:
            return rows + 1, max(1, round(units / (rows + 1)))
        return rows, columns

    def layout(self) -> Layout:
        return hex_layout(self.sides, self.wraps)
