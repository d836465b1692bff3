"""What each column holds, judged by its first values and its name."""

import re
from functools import cached_property

import numpy as np
import polars as pl

from somsim.errors import SomsimError
from somsim.signals.reading.cells import Cells
from somsim.signals.reading.numbers import GAP, NUMBER, WORD, decimal_marks, kinds
from somsim.signals.reading.options import TableOptions

_SAMPLE = 2000
_ID = re.compile(r"(?i:id|key|uuid|.*[\W_]id|id[\W_].*)|.*[a-z](ID|Id)")
_COUNTER = re.compile(
    r"(?i)#|(row|line|case|obs|sample|record|seq|serial)?[\W_]?(no|nr|num|number|names?)?\.?|"
    r"index|idx|unnamed: 0|__index_level_0__"
)
_NUMBERING = re.compile(
    r"(?i:.*([\W_](no|key)|nr|num|number|nummer|#)\.?|.*(er|ct|nt|le|on)id)|.*[a-z]No"
)
_CODE = re.compile(
    r"(?i)(.*[\W_])?(date|datum|dob)([\W_].*)?|(created|updated)(_at|_on)?|"
    r"(.*[\W_])?(zip|postal|post|bar|area|product|item)[\W_]?code|"
    r"(zip|plz|(tele)?phone|telefon|ean|isbn|sku)([\W_]?(no\.?|number))?"
)
_FRACTION = re.compile(r"(\.|,(?!\d{3}\b))\d*[1-9]")
_FEWEST_ROWS = 10
"""In fewer rows, measurements may look like a counter or like dates by chance."""


class Survey:
    """The first values of each column, however far down they come."""

    def __init__(self, cells: Cells, options: TableOptions) -> None:
        self._cells, self._options = cells, options
        self.samples: dict[str, pl.Series] = {}
        """The columns that have a value anywhere, each with the first rows that hold one."""
        self._kinds: dict[str, np.ndarray] = {}
        self._whole: dict[str, np.ndarray | None] = {}
        waiting, rows = cells.names, 0
        for batch in cells.batches(()):
            rows += len(batch.lines)
            self._sample([batch.frame.get_column(name) for name in waiting])
            waiting = [name for name in waiting if name not in self.samples]
            if rows and not waiting:
                break
        if not rows:
            raise SomsimError(f"{cells.origin} has no rows")

    def _sample(self, columns: list[pl.Series]) -> None:
        texts = [column for column in columns if column.dtype == pl.String]
        # All text is judged in one call, which a table of very many columns needs.
        judged = kinds(pl.concat(texts), self._options.missing or ()) if texts else np.empty(0)
        by_column = judged.reshape(len(texts), -1 if texts else 0)
        for column, found in zip(texts, by_column, strict=True):
            if (found != GAP).any():
                self.samples[column.name], self._kinds[column.name] = column, found
        for column in columns:
            if column.dtype != pl.String and _has_values(column):
                self.samples[column.name] = column

    def is_numeric(self, name: str) -> bool:
        """Tell whether at least half of the values are numbers."""
        if (found := self._kinds.get(name)) is None:
            kind = self.samples[name].dtype
            return kind.is_numeric() or kind == pl.Boolean
        return bool((found == NUMBER).sum() >= (found == WORD).sum())

    def _integers(self, name: str) -> np.ndarray | None:
        if name not in self._whole:
            self._whole[name] = _whole_numbers(self.samples[name])
        return self._whole[name]

    def is_id(self, name: str) -> bool:
        """Tell whether a column names or counts the rows."""
        place = self._places[name]
        title = "" if self._cells.named and name == f"x{place + 1}" and self._blank_first else name
        if not self.is_numeric(name):
            return bool(_ID.fullmatch(name)) or (place == 0 and not title)
        if (values := self._integers(name)) is None:
            return False
        steps = np.diff(values)
        if _ID.fullmatch(name):
            return True
        distinct = len(np.unique(values)) == len(values)
        if _COUNTER.fullmatch(title):
            return distinct and bool(place == 0 or all(steps > 0))
        return len(values) >= _FEWEST_ROWS and bool(
            (steps == 1).all() or (distinct and _NUMBERING.fullmatch(name))
        )

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self._cells.names)}

    @cached_property
    def _blank_first(self) -> bool:
        """Whether the first column had no name, as an index that pandas or R wrote has none."""
        return self._cells.names[0] == "x1" and self._cells.names[1:2] != ["x2"]

    def is_code(self, name: str) -> bool:
        """Tell whether numbers stand for something else: codes such as 007, or dates."""
        if (values := self._integers(name)) is None:
            return False
        column = self.samples[name]
        padded = column.dtype == pl.String and column.str.contains(r"^\s*0[0-9]+\s*$").any()
        return bool(padded or _CODE.fullmatch(name) or _are_dates(values))

    def decimals(self, names: list[str]) -> dict[str, str | None]:
        """Return each column's decimal mark, in the form that `to_numbers` takes."""
        if fixed := self._options.decimal or self._cells.decimal:
            return dict.fromkeys(names, fixed)
        texts = {name: self.samples[name].head(_SAMPLE) for name in names if name in self._kinds}
        has_commas = texts and pl.concat(texts.values()).str.contains(",", literal=True).any()
        if not has_commas and not self._cells.may_be_european:
            return dict.fromkeys(names, "")
        marks = dict(zip(texts, decimal_marks(list(texts.values())), strict=True)) if texts else {}
        anywhere = set().union(*marks.values())
        if not anywhere and not self._cells.may_be_european:
            return dict.fromkeys(names, "")
        chosen = {name: marks.get(name) or anywhere for name in names}
        return {name: min(found) if len(found) == 1 else None for name, found in chosen.items()}


def _has_values(column: pl.Series) -> bool:
    if column.dtype.is_float():
        return not np.isnan(column.to_numpy()).all()
    return column.null_count() < len(column)


def _whole_numbers(column: pl.Series) -> np.ndarray | None:
    """Return the numbers of a column, if all are whole."""
    if _FRACTION.search(str(column[0])):
        return None
    if column.dtype == pl.String:
        column = column.str.replace_all(r"\s|,([0-9]{3})", "${1}")
    values = column.cast(pl.Float64, strict=False).to_numpy()
    values = values[np.isfinite(values)]
    return values if len(values) and (values == np.floor(values)).all() else None


def _are_dates(values: np.ndarray) -> bool:
    """Tell whether whole numbers are all of the form 20240131."""
    year, month, day = values // 10_000, values // 100 % 100, values % 100
    valid = (abs(year - 2000) <= 100) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    return len(values) >= _FEWEST_ROWS and bool(valid.all())
