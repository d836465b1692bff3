"""Turning batches of cells into tables, and naming any cell that cannot play its part."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, groupby, pairwise

import numpy as np
import polars as pl

from somsim.arrays import Array, matrix
from somsim.csv_files import text_of
from somsim.errors import SomsimError
from somsim.kernels.threads import one_ahead
from somsim.signals.reading.cells import Batch, Cells
from somsim.signals.reading.margins import ColumnSums
from somsim.signals.reading.names import Wanted, listing
from somsim.signals.reading.numbers import NUMBER, WORD, kinds, to_numbers
from somsim.signals.reading.options import TableOptions
from somsim.signals.reading.plan import Plan
from somsim.signals.table import Table

_NUMERIC_ROLES = ("row_weights", "target")
_NO_LABEL = ["?", "n/a", "N/A", "#N/A", "NaN", "nan", "<NA>", "NULL", "null"]


class Conversion:
    """Follows one plan for every batch."""

    def __init__(self, cells: Cells, options: TableOptions, wanted: Wanted | None = None) -> None:
        self._cells, self._wanted, self._missing = cells, wanted, options.missing or []
        self._empty: list[int] = []
        self._plan = plan = Plan(cells, options, wanted)
        numeric = [*plan.trained, *filter(None, map(plan.roles.get, _NUMERIC_ROLES))]
        self._decimals = plan.survey.decimals(numeric)
        if "," in self._decimals.values():
            plan.notes.append("read numbers with a decimal comma")

    def notes(self) -> list[str]:
        """Return what has been decided so far, each thing once."""
        return list(dict.fromkeys([*self._cells.notes, *self._plan.notes]))

    def __iter__(self) -> Iterator[Table]:
        """Read all rows, a batch at a time."""
        sums, leads = ColumnSums(), Counter[str]()
        for batch, following in pairwise(chain(self._batches(), [None])):
            assert batch is not None
            table = self.table(batch)
            leads.update({name: _lead_of_numbers(batch.frame[name]) for name in self._plan.texts})
            if self._cells.may_end_in_sums and following:
                sums.add(table.values)
            elif self._cells.may_end_in_sums:
                written = np.setdiff1d(batch.lines, self._empty, assume_unique=True)
                above, last = written[:-1].max(initial=0), written[-1]
                if sums.end(table.values[: np.count_nonzero(batch.lines <= last)]):
                    self._plan.notes.append(f"skipped line {last} below the table: the sums")
                    table = self.table(batch.keep(batch.lines <= above))
            yield table
        for name in +leads:
            self._refuse_words(name)

    def _batches(self) -> Iterator[Batch]:
        plan = self._plan
        texts = {plan.roles.get("label"), plan.roles.get("id")}
        plain = [n for n, mark in self._decimals.items() if mark in ("", ".") and n not in texts]
        # Where only its place ties an answer to a new row, an empty row keeps its place.
        by_place = self._wanted and not (plan.carried or plan.roles.keys() & {"id", "row_weights"})
        for batch in one_ahead(self._cells.batches(plain)):
            self._empty += batch.empty.tolist()
            if len(batch.lines):
                yield batch.with_empty_rows() if by_place and len(batch.empty) else batch
        if self._empty and not by_place:
            plan.notes.append(f"skipped the empty rows in line {listing(self._empty)}")

    def _refuse_words(self, name: str) -> None:
        """Name the first word of a column that began with words, but is mostly numbers."""
        for batch in self._cells.batches(()):
            column = batch.frame[name].cast(pl.String)
            for row in np.flatnonzero(kinds(column, self._missing) == WORD)[:1].tolist():
                raise SomsimError(f"{_cell(batch, row, name)} {self._fault(column[[row]], row)}")

    def table(self, batch: Batch) -> Table:
        plan, column = self._plan, batch.frame.get_column
        roles = plan.roles
        row_weights, targets = (
            self._numbers(batch, [roles[role]])[:, 0].astype(np.float64) if role in roles else None
            for role in _NUMERIC_ROLES
        )
        if row_weights is not None:
            for row in np.flatnonzero(~(row_weights >= 0))[:1]:
                cell = _cell(batch, row, roles["row_weights"])
                raise SomsimError(f"{cell} is no row weight, which must be 0 or more")
        return Table(
            matrix(self._numbers(batch, plan.trained)),
            plan.trained if self._wanted is None else self._wanted.columns,
            self._cells.named,
            self._labels(column(roles["label"])) if "label" in roles else None,
            _as_text(column(roles["id"])) if "id" in roles else None,
            row_weights,
            targets,
            {name: column(name) for name in plan.carried},
            self.notes(),
            roles,
            self._missing,
            plan.picked,
        )

    def _numbers(self, batch: Batch, names: list[str]) -> Array:
        frame = batch.frame if names == self._cells.names else batch.frame[names]
        if all(kind.is_float() or kind.is_integer() for kind in set(frame.dtypes)):
            values = matrix(frame.to_numpy(order="c"))
        else:
            # Neighbours that are read alike share one call, which a very wide table needs.
            runs = groupby(frame, lambda column: (column.dtype, self._decimals[column.name]))
            values = np.vstack([self._alike(batch, list(run)) for _, run in runs]).T
        if self._missing:
            codes = pl.Series(self._missing).cast(pl.Float64, strict=False).to_numpy()
            values = np.where(np.isin(values, codes.astype(values.dtype)), np.nan, values)
        if (infinite := np.isinf(values)).any():
            row, column = np.argwhere(infinite)[0]
            raise SomsimError(
                f"{_cell(batch, row, names[column])} is infinite. Mend it, or make it a gap "
                'with missing = ["inf", "-inf"].'
            )
        return values

    def _alike(self, batch: Batch, columns: list[pl.Series]) -> Array:
        """Return a row of numbers for each of some columns of one type and one decimal mark."""
        cells = pl.concat(columns)
        if not (cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.Null)):
            text = cells if cells.dtype == pl.String else _as_text(cells)
            cells, unread = to_numbers(text, self._decimals[columns[0].name], self._missing)
            for place in unread[:1].tolist():
                column, row = divmod(place, len(batch.lines))
                cell = _cell(batch, row, columns[column].name)
                raise SomsimError(f"{cell} {self._fault(text.slice(place, 1), row)}")
        return cells.cast(pl.Float64).to_numpy().reshape(len(columns), len(batch.lines))

    def _fault(self, cell: pl.Series, row: int) -> str:
        if kinds(cell)[0] == NUMBER:
            return (
                "may have a decimal mark or a thousands separator. "
                'Set decimal = "." or decimal = ",".'
            )
        fault = "is not a number. Mend it, or list it in `missing` if it marks a gap."
        if self._wanted is None:
            fault += " To leave the column out, name it in `ignore`."
        if not self._cells.named and row == 0:
            fault += " If that line names the columns, set `header`."
        return fault

    def _labels(self, column: pl.Series) -> Array:
        """Return an array in which equal labels are one object, which saves memory."""
        sample = _as_text(self._plan.survey.samples.get(column.name, column))
        # NA is a missing label, except among other codes of two capitals.
        is_code = (sample.str.contains("^[A-Z]{2}$") & (sample != "NA")).any()
        gaps = [*_NO_LABEL, *self._missing, *([] if is_code else ["NA"])]
        text = _as_text(column)
        names = text.unique().sort()
        shown = names.set(names.is_in(gaps), "").to_numpy()
        return shown[text.cast(pl.Enum(names)).to_physical().to_numpy()]


def _lead_of_numbers(column: pl.Series) -> int:
    """Return by how many the plain numbers outnumber the other cells of a text column."""
    if column.dtype != pl.String:
        return 0
    return 2 * int(column.str.contains(r"^ *-?[0-9]+([.,][0-9]+)? *$").sum()) - column.count()


def _cell(batch: Batch, row: int, name: str) -> str:
    value = batch.frame.get_column(name)[int(row)]
    return f"{batch.place(row)}, column {name!r}: {'' if value is None else value!r:.60}"


def _as_text(column: pl.Series) -> pl.Series:
    """Return a column as tidy text, with 3.0 as "3" if it was stored as a float."""
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0").fill_null("")
    return text_of(column).str.strip_chars().str.normalize("NFC").fill_null("")
