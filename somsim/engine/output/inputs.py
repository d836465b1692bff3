"""Fingerprints of what a scenario reads, by which a resumed run knows that it is the same."""

import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from somsim.options import Options
from somsim.signals.rows import leaf_size
from somsim.signals.table import Table


def input_paths(value: Any) -> Iterator[Path]:
    """Yield the paths among some options, however deeply they are nested."""
    if isinstance(value, Path):
        yield value
    elif isinstance(value, Options):
        yield from input_paths([item for _, item in value])
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from input_paths(item)


def of_paths(options: Options) -> dict[str, str]:
    return {str(path): of_path(path) for path in dict.fromkeys(input_paths(options))}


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
