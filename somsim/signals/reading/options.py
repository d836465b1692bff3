"""How to read a table, and the part that each column plays."""

from typing import Annotated

from pydantic import BeforeValidator

from somsim.options import Options, listed

Column = str | int
Columns = Annotated[list[Column] | None, BeforeValidator(listed)]


class TableOptions(Options):
    """A column is given by its name, or by its number counted from 1."""

    label: Column | None = None
    """The column that holds each row's class. It is not trained on."""
    columns: Columns = None
    """The columns to train on. Unset, every numeric column that plays no other part."""
    ignore: Columns = None
    """Columns to carry along without training on them."""
    id: Column | None = None
    """The column that names each row."""
    row_weights: Column | None = None
    """The column that says how many rows each row counts for."""
    target: Column | None = None
    """A numeric column to predict. It is not trained on."""
