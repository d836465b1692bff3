"""The options that several commands share."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from somsim.errors import SomsimError

Out = Annotated[
    Path | None,
    Option(metavar="DIR", help="A new or empty folder. [default: a numbered one under results/]"),
]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change an option: a dotted key and a TOML value."),
]
Plugins = Annotated[
    list[Path] | None, Option("--plugin", metavar="FILE.py", help="Load a single-file plugin.")
]
Json = Annotated[bool, Option("--json", help="Print JSON, and nothing else, on standard output.")]
Force = Annotated[bool, Option("--force", help="Replace the output file if it exists.")]
NetworkFile = Annotated[
    Path, Argument(help="A network file, the folder that `fit` left, or a SOM_PAK map.")
]
Data = Annotated[Path, Argument(help="CSV, text, Excel, Parquet, .npy, .dat, .lrn, or a folder.")]
Label = Annotated[str | None, Option(metavar="COLUMN", help="The column of each row's class.")]
Target = Annotated[str | None, Option(metavar="COLUMN", help="A numeric column to predict.")]
Clusters = Annotated[
    int | None,
    Option(metavar="N", help="Group the units into N clusters. [default: the network's own]"),
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Train on the workers of this Dask scheduler.")
]
DataSettings = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Say how to read the table, as in data.label=kind."),
]


def reading_options(settings: list[str] | None) -> dict[str, Any]:
    """Return the options of the table reader that `--set` gives, with or without "data."."""
    from somsim.engine.loading import parse_setting

    parsed = (parse_setting(setting) for setting in settings or ())
    return {".".join(key).removeprefix("data."): value for *key, value in parsed}


@contextmanager
def explaining_table_options() -> Iterator[None]:
    """Where a message points to an option of the table, show how the command takes it."""
    from somsim.signals.reading import TableOptions

    try:
        yield
    except SomsimError as error:
        names = "|".join(TableOptions.model_fields)
        if named := re.search(rf"`({names})`|\b({names}) = ", str(error)):
            hint = f"(Give an option as in --set data.{named[1] or named[2]}=VALUE.)"
            raise SomsimError(f"{error} {hint}") from None
        raise
