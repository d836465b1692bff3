"""Deciding the part that each column plays, and turning batches of cells into tables."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from somsim.arrays import Array, matrix
from somsim.errors import SomsimError
from somsim.kernels.threads import one_ahead
from somsim.signals.reading.cells import Batch, Cells
from somsim.signals.reading.names import Finder, Wanted, default_names, listing
from somsim.signals.reading.numbers import NUMBER, kinds, to_numbers
from somsim.signals.reading.options import TableOptions
from somsim.signals.reading.survey import Survey
from somsim.signals.table import Table

_NUMERIC_ROLES = ("row_weights", "target")
_NO_LABEL = ["?", "n/a", "N/A", "#N/A", "NaN", "nan", "<NA>", "NULL", "null"]


class Plan:
    """Which columns are trained on, which play another part, and which are carried along."""

    def __init__(self, cells: Cells, options: TableOptions, wanted: Wanted | None = None) -> None:
        self.cells, self._options = cells, options
        self._notes: list[str] = []
        self._finder = finder = Finder(cells.names)
        given = {r: finder.need(name, r, cells.origin) for r, name in options.roles().items()}
        ignored = {finder.need(name, "ignore", cells.origin) for name in options.ignore or ()}
        chosen = self._chosen(given, ignored) if options.columns is not None else None
        if chosen is None and wanted is not None:
            chosen = self._by_name(wanted)
        self._survey = survey = Survey(cells, options)
        taken = {*given.values(), *(chosen or ()), *ignored}
        offered = {**cells.roles, **(self._known_roles(wanted) if wanted else {})}
        self.roles = {r: n for r, n in offered.items() if n in survey.samples and n not in taken}
        self.roles |= given
        self.trained = chosen or self._choose(ignored, wanted)
        self.names = self.trained if wanted is None else list(wanted.columns)
        self._check(wanted)
        self._numeric = [*self.trained, *filter(None, map(self.roles.get, _NUMERIC_ROLES))]
        self._decimals = survey.decimals(self._numeric)
        if "," in self._decimals.values():
            self._notes.append("read numbers with a decimal comma")
        used = {*self.trained, *self.roles.values()}
        self._carried = [n for n in cells.names if n not in used and self._says_something(n)]
        ids = (
            n for n in self._carried if n in survey.samples and n not in ignored and survey.is_id(n)
        )
        if "id" not in self.roles and cells.trained is None and (first := next(ids, None)):
            self.roles["id"] = first
            self._carried.remove(first)

    def _chosen(self, given: dict[str, str], ignored: set[str]) -> list[str]:
        origin = self.cells.origin
        names = [self._finder.need(n, "columns", origin) for n in self._options.columns or ()]
        for role, name in given.items():
            if name in names:
                raise SomsimError(f"columns: {name!r} is also the `{role}`. Leave it out of one.")
        if len(set(names)) < len(names):
            raise SomsimError("columns: a column is named twice")
        if not (names := [name for name in names if name not in ignored]):
            raise SomsimError("columns: there is none left to train on")
        return names

    def _by_name(self, wanted: Wanted) -> list[str] | None:
        """Return the data's names for a network's columns, or None to match them by position."""
        found = [self._finder.get(name) for name in wanted.columns]
        if wanted.named and self.cells.named:
            if lacking := [n for n, f in zip(wanted.columns, found, strict=True) if f is None]:
                raise SomsimError(
                    f"{self.cells.origin} lacks the network's column{'s' * (len(lacking) > 1)} "
                    f"{listing(lacking)}. It has {listing(self.cells.names, 12)}."
                )
        elif None in found or list(wanted.columns) == default_names(len(found)):
            return None
        return found  # type: ignore[return-value]

    def _known_roles(self, wanted: Wanted) -> dict[str, str]:
        # Without names, x3 is the old label only if there are more columns than the network has.
        if not self.cells.named and len(self.cells.names) <= len(wanted.columns):
            return {}
        found = {role: self._finder.get(name) for role, name in wanted.roles.items()}
        return {role: name for role, name in found.items() if name is not None}

    def _says_something(self, name: str) -> bool:
        if name in self.cells.optional:
            sample = self._survey.samples.get(name)
            return sample is not None and bool((sample != "1").any())
        return name in self._survey.samples or not (name[0] == "x" and name[1:].isdigit())

    def _choose(self, ignored: set[str], wanted: Wanted | None) -> list[str]:
        survey, declared = self._survey, self.cells.trained
        taken = ignored | set(self.roles.values())
        free = [name for name in self.cells.names if name not in taken]
        if declared is not None:
            signal = set(declared) - ignored - set(self._options.roles().values())
            if unused := [n for n in free if n not in signal and n not in self.cells.optional]:
                self._notes.append(f"not trained on, as the file declares: {listing(unused)}")
            free = [name for name in declared if name in signal and name not in taken] or [
                name for name in declared if name in signal
            ]
        empty = [name for name in free if name not in survey.samples]
        text = [name for name in free if name in survey.samples and not survey.is_numeric(name)]
        ids, codes = [], []
        if declared is None:
            ids = [name for name in free if name in survey.samples and survey.is_id(name)]
            numbers = _without(free, empty, text, ids)
            codes = [name for name in numbers if survey.is_code(name)]
        else:
            text = []
        if wanted is not None:  # By position, a column that is needed is not second-guessed.
            for left_out in ([empty, text, ids, codes], [text, ids], [empty, text], [text]):
                if len(trained := _without(free, *left_out)) == len(wanted.columns):
                    return trained
        if not _without(free, empty, text, ids, codes):
            ids, codes = [name for name in ids if name in text], []
        reasons = {
            "an id or a row counter": ids,
            "text or dates": _without(text, ids),
            "codes or dates": codes,
            "no values": [name for name in empty if self._says_something(name) or declared],
        }
        for reason, names in reasons.items():
            if names:
                self._notes.append(f"not trained on ({reason}): {listing(names, 30)}")
        return _without(free, empty, text, ids, codes)

    def _check(self, wanted: Wanted | None) -> None:
        origin, count = self.cells.origin, len(self.trained)
        if wanted is not None and count != len(wanted.columns):
            raise SomsimError(
                f"{origin} has {count} numeric columns and the network {len(wanted.columns)}, and "
                "without names they are matched by position. Set `columns`, `label` or `ignore`."
            )
        if not count:
            raise SomsimError(
                f"{origin} has no column of numbers to train on among {listing(self.cells.names)}. "
                "If these are not its columns, set `separator` or `header`."
            )

    def notes(self) -> list[str]:
        """Return what has been decided so far, each thing once."""
        return list(dict.fromkeys([*self.cells.notes, *self._notes]))

    def tables(self) -> Iterator[Table]:
        """Read all rows, a batch at a time."""
        as_text = {self.roles.get("label"), self.roles.get("id")}
        plain = [n for n in self._numeric if self._decimals[n] in ("", ".") and n not in as_text]
        for batch in one_ahead(self.cells.batches(plain)):
            if len(batch.lines):
                yield self.table(batch)

    def table(self, batch: Batch) -> Table:
        roles = {role: batch.frame.get_column(name) for role, name in self.roles.items()}
        numbers = {
            r: self._numbers(batch, [roles[r].name])[:, 0].astype(np.float64)
            for r in _NUMERIC_ROLES
            if r in roles
        }
        if "row_weights" in numbers:
            for row in np.flatnonzero(~(numbers["row_weights"] >= 0))[:1]:
                cell = self._cell(batch, row, self.roles["row_weights"])
                raise SomsimError(f"{cell} is no row weight, which must be 0 or more")
        return Table(
            matrix(self._numbers(batch, self.trained)),
            self.names,
            self.cells.named,
            self._labels(roles["label"]) if "label" in roles else None,
            _as_text(roles["id"]) if "id" in roles else None,
            numbers.get("row_weights"),
            numbers.get("target"),
            {name: batch.frame.get_column(name) for name in self._carried},
            self.notes(),
            self.roles,
        )

    def _numbers(self, batch: Batch, names: list[str]) -> Array:
        frame = batch.frame if names == self.cells.names else batch.frame[names]
        if set(frame.dtypes) not in ({pl.Float64}, {pl.Float32}):
            frame = pl.DataFrame([self._column(batch, column) for column in frame])
        values = frame.to_numpy(order="c")
        if self._options.missing:
            codes = pl.Series(self._options.missing).cast(pl.Float64, strict=False).to_numpy()
            values = np.where(np.isin(values, codes.astype(values.dtype)), np.nan, values)
        if (infinite := np.isinf(values)).any():
            row, column = np.argwhere(infinite)[0]
            raise SomsimError(
                f"{self._cell(batch, row, names[column])} is infinite. Mend it, or make it a gap "
                'with missing = ["inf", "-inf"].'
            )
        return values

    def _column(self, batch: Batch, column: pl.Series) -> pl.Series:
        if column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Null):
            return column.cast(pl.Float64)
        missing = self._options.missing or ()
        text = column if column.dtype == pl.String else _as_text(column)
        values, unread = to_numbers(text, self._decimals[column.name], missing)
        for row in unread[:1].tolist():
            cell = self._cell(batch, row, column.name)
            if kinds(text.slice(row, 1))[0] == NUMBER:
                raise SomsimError(
                    f"{cell} may have a decimal mark or a thousands separator. "
                    'Set decimal = "." or decimal = ",".'
                )
            header = " If that line names the columns, set `header`." * (
                not self.cells.named and row == 0
            )
            raise SomsimError(
                f"{cell} is not a number. Mend it, list it in `missing` if it marks a gap, or "
                f"leave the column out with `ignore`.{header}"
            )
        return values

    def _cell(self, batch: Batch, row: int, name: str) -> str:
        value = batch.frame.get_column(name)[int(row)]
        return f"{batch.place(row)}, column {name!r}: {'' if value is None else value!r:.60}"

    def _labels(self, column: pl.Series) -> Array:
        """Return an array in which equal labels are one object, which saves memory."""
        sample = _as_text(self._survey.samples.get(column.name, column))
        # NA is a missing label, except among other codes of two capitals.
        is_code = (sample.str.contains("^[A-Z]{2}$") & (sample != "NA")).any()
        gaps = [*_NO_LABEL, *(self._options.missing or ()), *([] if is_code else ["NA"])]
        text = _as_text(column)
        names = text.unique().sort()
        shown = names.set(names.is_in(gaps), "").to_numpy()
        return shown[text.cast(pl.Enum(names)).to_physical().to_numpy()]


def _without(names: list[str], *groups: list[str]) -> list[str]:
    dropped = set().union(*groups)
    return [name for name in names if name not in dropped]


def _as_text(column: pl.Series) -> pl.Series:
    """Return a column as tidy text, with 3.0 as "3" if it was stored as a float."""
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0").fill_null("")
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        column = pl.Series(column.name, [None if c is None else str(c) for c in column.to_list()])
    return column.cast(pl.String).str.strip_chars().str.normalize("NFC").fill_null("")
