"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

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
