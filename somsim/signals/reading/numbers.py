"""Numbers as people write them. Only a cell such as 1,234 or 1.234 depends on the decimal mark."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from somsim.arrays import Array

GAP, NUMBER, WORD = 0, 1, 2
_GAPS = [
    *("", "-", "--", "---", ".", "..", "?", "\N{EM DASH}", "\\n", "<na>", "<null>", "(null)"),
    *("na", "n/a", "n.a.", "n.a", "nan", "-nan", "null", "none", "missing"),
]
# A spreadsheet writes its errors and truth values in the language of its user.
_ERROR = r"^#(na|nv|n/\p{L}|н/д|[¡¿]?[\p{L}/0]+[!?])$"
_TRUTHS = {
    word: value
    for value, words in (
        ("1", "true wahr vrai verdadero verdadeiro vero waar sant prawda истина"),
        ("0", "false falsch faux falso onwaar falskt fałsz ложь"),
    )
    for word in words.split()
}
_CURRENCY = r" ?(r?\$|[€£¥₹₽₩]|\b(eur|usd|gbp|chf|kr|zł|kč)\b) ?"
_EXPONENT = r"([e][+-]?[0-9]+)?$"
_WITH_POINT = (
    r"^[+-]?([0-9]*|[1-9][0-9]{0,2}(,[0-9]{2,3})*,[0-9]{3}|[0-9]{1,3}([ '][0-9]{3})+)(\.[0-9]*)?"
    + _EXPONENT
    + r"|^[+-]?inf(inity)?$"
)
_WITH_COMMA = (
    r"^[+-]?([0-9]*|[1-9][0-9]{0,2}(\.[0-9]{3})+|[0-9]{1,3}([ '][0-9]{3})+)(,[0-9]+)?" + _EXPONENT
)
_SIGNS = {
    "\N{MINUS SIGN}": "-",
    "\N{EN DASH}": "-",
    "\N{RIGHT SINGLE QUOTATION MARK}": "'",
    "\N{INFINITY}": "inf",
    "\N{ZERO WIDTH SPACE}": "",
    "\0": "",
}


def readings(cells: pl.Series, missing: Sequence[str] = ()) -> pl.DataFrame:
    """Return for each cell whether it is a `gap`, and its value by `point` and by `comma`.

    A value is null where the cell is no number with that decimal mark.
    """
    text, bare = pl.col("text"), pl.col("bare")
    tidy = text.fill_null("").str.normalize("NFKC").str.replace_many(_SIGNS)
    unsigned = (
        text.str.replace(rf"^({_CURRENCY} *-|- *{_CURRENCY})$", "0")  # An accountant's zero.
        .str.replace_all(rf"{_CURRENCY}| ?% ?", "")
        .str.replace(r"(\.[0-9]+)d([+-][0-9]+)$", "${1}e${2}")  # Fortran's exponent.
        .str.replace(r"^\(([^-]*)\)$|^([^-]*)-$", "-${1}${2}")
        .replace(_TRUTHS)
    )
    percent = pl.when(text.str.contains("%", literal=True)).then(pl.lit("e-2"))

    def value(pattern: str, grouping: str) -> pl.Expr:
        digits = bare.str.replace_all(grouping, "").str.replace(",", ".", literal=True)
        number = (digits + percent.otherwise(pl.lit(""))).cast(pl.Float64, strict=False)
        return pl.when(bare.str.contains(pattern)).then(number)

    return (
        pl.LazyFrame({"text": cells.cast(pl.String)})
        .select(tidy.str.strip_chars().str.to_lowercase())
        .with_columns(bare=unsigned)
        .select(
            gap=text.is_in([*_GAPS, *(word.strip().lower() for word in missing)])
            | text.str.contains(_ERROR),
            point=value(_WITH_POINT, "[, ']"),
            comma=value(_WITH_COMMA, "[. ']"),
        )
        .collect()
    )


def kinds(cells: pl.Series, missing: Sequence[str] = ()) -> Array:
    """Return GAP, NUMBER or WORD for each cell."""
    plain = cells.cast(pl.Float64, strict=False).to_numpy()
    result = np.where(np.isnan(plain), GAP, NUMBER)
    odd = np.flatnonzero(np.isnan(plain) & cells.is_not_null().to_numpy())
    if len(odd):
        # Most of a European table is plain decimals, which need no closer look.
        is_decimal = cells.gather(odd).str.contains("^-?[0-9]+,[0-9]+$").to_numpy()
        result[odd[is_decimal]], odd = NUMBER, odd[~is_decimal]
    if len(odd):
        gap, point, comma = readings(cells.gather(odd), missing)
        number = (point.is_not_null() | comma.is_not_null()).to_numpy()
        result[odd] = np.where(gap.to_numpy(), GAP, np.where(number, NUMBER, WORD))
    return result


def decimal_marks(columns: list[pl.Series]) -> list[set[str]]:
    """Return for each column the decimal marks that some cell of it can only be read with."""
    cells = pl.concat(columns)
    owners = np.repeat(np.arange(len(columns)), list(map(len, columns)))
    # Only the places of digits, zeros and marks count, and so there are few distinct cells.
    shapes = cells.str.replace_many(dict.fromkeys("23456789", "1")).fill_null("")
    distinct = shapes.unique()
    _, point, comma = (reading.is_not_null() for reading in readings(distinct))
    marks: list[set[str]] = [set() for _ in columns]
    for mark, proof in ((".", point & ~comma), (",", comma & ~point)):
        for owner in np.unique(owners[shapes.is_in(distinct.filter(proof).implode()).to_numpy()]):
            marks[owner].add(mark)
    return marks


def to_numbers(
    cells: pl.Series, decimal: str | None, missing: Sequence[str] = ()
) -> tuple[pl.Series, Array]:
    """Return the values, and the places of the cells that are neither a gap nor one number.

    `decimal` is ".", ",", None if it is unknown, or "" if 1.234 is taken to have a decimal point
    but 1,234 is still in doubt.
    """
    plain = cells
    if decimal not in (".", ""):
        plain = cells.set(cells.str.contains(".", literal=True), None)
    if decimal == ",":
        plain = plain.str.replace(",", ".", literal=True)
    values = plain.cast(pl.Float64, strict=False)
    if values.null_count() == cells.null_count():
        return values, np.empty(0, np.int64)
    odd = (values.is_null() & cells.is_not_null()).arg_true()
    gap, point, comma = readings(cells.gather(odd), missing)
    first, second = (comma, point) if decimal == "," else (point, comma)
    found = first.fill_null(second)
    if not decimal:
        doubt = (point != comma).fill_null(False)
        if decimal == "":
            doubt &= cells.gather(odd).str.contains(",", literal=True)
        found = found.set(doubt, None)
    unread = odd.filter(found.is_null() & ~gap).to_numpy()
    return values.scatter(odd, found.set(gap, None)), unread
