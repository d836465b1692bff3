"""Fingerprints of what a scenario reads, by which a resumed run knows that it is the same."""

import sys
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from somsim.options import Options
from somsim.plugin.base import Plugin
from somsim.signals.rows import leaf_size
from somsim.signals.table import Table


def _nested(value: Any) -> Iterator[Any]:
    yield value
    if isinstance(value, Options):
        value = dict(value)
    if isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _nested(item)


def input_paths(options: Any) -> Iterator[Path]:
    """Yield the paths among some options, however deeply they are nested."""
    return (value for value in _nested(options) if isinstance(value, Path))


def of_paths(options: Options) -> dict[str, str]:
    return {str(path): of_path(path) for path in dict.fromkeys(input_paths(options))}


def of_code(options: Any) -> dict[str, str]:
    """Fingerprint the file that defines each plugin among some options.

    Not the user's own script, which has to change if only to ask for the resume.
    """
    found = {}
    for name, plugin in plugins_in(options).items():
        file = getattr(sys.modules.get(plugin.__module__), "__file__", None)
        if file and plugin.__module__ != "__main__":
            found[name] = of_path(Path(file))
    return found


def plugins_in(options: Any) -> dict[str, Plugin]:
    return {f"the {v.role} {v.kind!r}": v for v in _nested(options) if isinstance(v, Plugin)}


def of_path(path: Path) -> str:
    """Fingerprint the content of a file, or of the visible files of a folder."""
    try:
        files = sorted(path.glob("[!.]*")) if path.is_dir() else [path]
        return _fingerprint(piece for file in files if file.is_file() for piece in _pieces(file))
    except OSError:
        return "unreadable"


def of_table(table: Table) -> str:
    size = leaf_size(len(table.columns))
    parts = [table.values, table.row_weights, table.targets, table.labels, table.ids]
    pieces = (
        np.asarray(part[start : start + size])
        for part in [np.array(table.columns), *(part for part in parts if part is not None)]
        for start in range(0, len(part), size)
    )
    return _fingerprint((p.astype(str) if p.dtype == object else p).tobytes() for p in pieces)


def _pieces(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(lambda: file.read(2**20), b"")


def _fingerprint(pieces: Iterable[bytes]) -> str:
    # A checksum guards against accidents, at several times the speed of a cryptographic hash.
    size = checksum = 0
    for piece in pieces:
        size, checksum = size + len(piece), zlib.crc32(piece, checksum)
    return f"{size} bytes, CRC-32 {checksum:08x}"
