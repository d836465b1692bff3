"""A finished picture: its panels, and the numbers behind them."""

import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from somsim.errors import SomsimError
from somsim.files import whole
from somsim.views.panel import Panel

if TYPE_CHECKING:
    import polars

Columns = Mapping[str, Any]
FORMATS = (".png", ".svg", ".pdf", ".csv")


@dataclass(repr=False)
class Picture:
    """Draw it on matplotlib axes, save it, or leave it as the last value of a notebook's cell."""

    panels: list[Panel]
    parts: Sequence[tuple[Columns, Any]]
    """The numbers: for each part the values that name it, and its columns or its rows."""
    notes: list[str] = field(default_factory=list)
    """What the reader must know, such as that the rows are a sample."""
    across: int = 0
    """The panels in a row. Unset, they fill about a square."""

    def __post_init__(self) -> None:
        count = len(self.panels)
        self.across = self.across or (count if count <= 3 else math.ceil(math.sqrt(count)))

    def __repr__(self) -> str:
        return f"<somsim picture: {len(self.panels)} panels>"

    def _repr_html_(self) -> str:
        from somsim.views.painters.page import fragment, gallery

        return fragment(gallery(self))

    def draw(self, ax: Any = None) -> Any:
        """Draw on `ax` (one for each panel) or on a new pyplot figure, and return the axes."""
        from somsim.views.painters.paper import draw

        return draw(self, ax)

    def numbers(self) -> "polars.DataFrame":
        """Return what is drawn as a table, with the rows and columns that there was no room for."""
        import polars as pl

        frames = []
        for names, columns in self.parts:
            frame = pl.DataFrame(columns, nan_to_null=True, infer_schema_length=None)
            naming = (
                pl.lit(value).alias(unused(key, frame.columns)) for key, value in names.items()
            )
            frames.append(frame.select(*naming, pl.all()))
        return pl.concat(frames, how="diagonal_relaxed") if frames else pl.DataFrame()

    def save(self, path: str | Path) -> None:
        """Write a .png, .svg or .pdf of the picture, or a .csv of its numbers."""
        path = Path(path)
        suffix = checked_suffix(path, FORMATS)
        if suffix == ".csv":
            from somsim.csv_files import write_csv

            write_csv(path, [self.numbers()])
            return
        from somsim.views.painters.paper import write

        with whole(path) as file:
            write(self, file, suffix[1:])


def checked_suffix(path: Path, known: Sequence[str]) -> str:
    if path.suffix.lower() not in known:
        raise SomsimError(f"{path}: the name must end in {' or '.join(known)}")
    return path.suffix.lower()


def unused(name: str, taken: Container[str]) -> str:
    """Return a name for a column of ours that none of the user's has."""
    return unused(name + "_", taken) if name in taken else name


def by_unit(positions: Any, columns: Columns) -> list[tuple[Columns, Columns]]:
    """Return the numbers of a picture that draws each unit somewhere."""
    own = {"unit": range(len(positions)), "x": positions[:, 0] + 0.0, "y": positions[:, 1] + 0.0}
    return [({}, {unused(name, columns): column for name, column in own.items()} | dict(columns))]
