"""How to read a table, and the part that each column plays."""

import codecs
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator

from somsim.options import Count, Options, listed

ROLES = ("label", "id", "target", "row_weights")
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "blank": " ", "space": " "}


def _as_text(value: Any) -> Any:
    return str(value) if isinstance(value, int | float) and not isinstance(value, bool) else value


def _as_list(value: Any) -> Any:
    return listed(list(value) if isinstance(value, range) else value)


def _separator(value: str) -> str:
    value = _SEPARATOR_NAMES.get(value, value)
    if len(value.encode()) != 1 or value in '"\r\n':
        raise ValueError(f'must be one character such as ";", or "tab" or "blank", not {value!r}')
    return value


def _encoding(value: str) -> str:
    try:
        "".encode(value)
        return codecs.lookup(value).name
    except LookupError:
        raise ValueError(f'must name an encoding such as "cp1251", not {value!r}') from None


Name = Annotated[str, BeforeValidator(_as_text)]
Names = Annotated[list[Name] | None, BeforeValidator(_as_list)]


class TableOptions(Options):
    """Columns are given by name. Where the data has no names, they are x1, x2 and so on."""

    label: Name | None = None
    """The column that holds each row's class. It is not trained on."""
    columns: Names = None
    """The columns to train on. Unset, every numeric column that plays no other part."""
    ignore: Names = None
    """Columns to carry along without training on them."""
    id: Name | None = None
    """The column that names each row. Unset, a column that looks like an id or a row counter."""
    row_weights: Name | None = None
    """The column that says how many rows each row counts for."""
    target: Name | None = None
    """A numeric column to predict. It is not trained on."""
    missing: Names = None
    """More spellings of a missing value than the usual ones, such as -999."""
    header: bool | Count | None = None
    """The number of the line that names the columns, or false if none does. Unset, it is found."""
    separator: Annotated[str, AfterValidator(_separator)] | None = None
    """The character between the cells of a text file, or "tab" or "blank". Unset, it is found."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, which settles what 1,234 and 1.234 mean. Unset, it is found."""
    encoding: Annotated[str, AfterValidator(_encoding)] | None = None
    """The encoding of a text file. Unset, it is UTF-8, UTF-16 or Western Windows (cp1252)."""
    sheet: Name | None = None
    """The name of a workbook's sheet. Unset, the one sheet that holds a table of numbers."""

    def roles(self) -> dict[str, str]:
        """Return the columns that were given a part, by part."""
        return {role: name for role in ROLES if (name := getattr(self, role)) is not None}

    def picks_columns(self) -> bool:
        return bool(self.roles() or self.ignore or self.missing) or self.columns is not None
