"""What all exports share: the choice of space, the sheet of units, and the list of losses."""

from dataclasses import dataclass, field

import polars as pl

from somsim.arrays import Array
from somsim.errors import SomsimError
from somsim.network.network import Network
from somsim.signals.table import Table


@dataclass
class Request:
    net: Network
    suffix: str
    table: Table | None
    space: str | None
    base: int
    losses: list[str] = field(default_factory=list)

    def lose(self, what: str) -> None:
        self.losses.append(f"a {self.suffix} file cannot hold {what}")

    def scaled(self) -> bool:
        """Tell whether to write scaled values, in a format that other programs search in."""
        if self.net.scaling.is_identity:
            return False
        if self.space is None:
            raise SomsimError(
                f"the network was trained on scaled data, and a {self.suffix} file cannot hold "
                "the scaling. Choose --space scaled, in which winners stay the same if the data "
                "is scaled too, or --space original, the data's own units."
            )
        self.lose(
            "the scaling, so use it only with files written in the same space"
            if self.space == "scaled"
            else "the scaling, so distances in these units may pick other winners than somsim does"
        )
        return self.space == "scaled"

    def weights(self) -> Array:
        return self.net.scaled_weights if self.scaled() else self.net.weights

    def sheet(self) -> tuple[int, int]:
        """Return the rows and columns of a flat grid that holds the units in their order."""
        layout, grid = self.net.layout, self.net.layout.grid
        if grid is None or len(grid.shape) > 2:
            self.lose("this network's neighbourhoods, so its units are written as one row")
            return 1, layout.size
        if grid.periods.any():
            self.lose(f"the wrapping of a {layout.kind}, so the map is written as a flat one")
        return (1, *grid.shape)[-2:]  # type: ignore[return-value]

    @property
    def hexagonal(self) -> bool:
        return self.net.layout.grid is not None and self.net.layout.grid.hexagonal

    def lose_answers(self, *kept: str) -> None:
        names = {"labels": "labels", "targets": "predictions", "clusters": "clusters"}
        names["rbf_weights"] = "output layer"
        held = self.net.arrays.keys() - set(kept)
        if lost := [name for key, name in names.items() if key in held]:
            self.lose(f"the network's {', '.join(lost)}")


def lines(values: Array, separator: str, words: pl.Series | None = None) -> bytes:
    """Return a line for each row, with numbers in full, x for a gap, and perhaps a last word."""
    frame = pl.DataFrame(values, orient="row", nan_to_null=True)
    if words is not None:
        frame = frame.with_columns(words.fill_null("").alias("words"))
    text = frame.write_csv(
        separator=separator, include_header=False, null_value="x", quote_style="never"
    )
    return text.replace(f"{separator}\n", "\n").encode()
