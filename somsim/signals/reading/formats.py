"""Opening a file or a folder of files by the reader for its format."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from somsim.errors import SomsimError
from somsim.signals.reading.arff import open_arff
from somsim.signals.reading.cells import Batch, Cells
from somsim.signals.reading.delimited import open_delimited
from somsim.signals.reading.esom import open_cls, open_lrn
from somsim.signals.reading.frames import open_array, open_parquet
from somsim.signals.reading.names import Finder, listing
from somsim.signals.reading.npy import NPY, first_bytes, open_npy
from somsim.signals.reading.options import TableOptions
from somsim.signals.reading.sompak import is_sompak, open_sompak
from somsim.signals.reading.text import Text

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_BY_SUFFIX = {".arff": open_arff, ".lrn": open_lrn, ".cls": open_cls}
_PARTS = (".csv", ".tsv", ".parquet", ".pq", ".npy")
_NOT_READ = (".zip", ".npz", ".json", ".jsonl", ".tsp")
_MARKUP = re.compile(rb"(?i)\W*<(html|table|\?xml|!doctype)")  # Web services call it .xls.


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def open_path(path: Path, options: TableOptions) -> Cells:
    if path.is_dir():
        return _open_folder(path, options)
    start, suffix = first_bytes(path), _suffix(path)
    if start.startswith(NPY):
        return open_array(open_npy(path), str(path))
    if start.startswith(b"PAR1"):
        return open_parquet(path)
    if start.startswith(_WORKBOOKS) and suffix not in (".zip", ".npz"):
        from somsim.signals.reading.workbook import open_workbook

        return open_workbook(path, options)
    if suffix in _NOT_READ or _MARKUP.match(start) or (_is_binary(start) and not options.encoding):
        hint = " If it is text, set `encoding`." if suffix in (".csv", ".tsv", ".txt") else ""
        raise SomsimError(
            f"{path} is in a format that is not read. Those read are CSV and other text tables "
            f"(gzipped or not), workbooks, Parquet and .npy.{hint}"
        )
    if options.sheet is not None:
        raise SomsimError(f"sheet: {path} is no workbook")
    text = Text(path, options.encoding)
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix](text)
    plain = suffix in (".csv", ".tsv") or options.separator or options.header is not None
    if not plain and is_sompak(text, suffix):
        return open_sompak(text)
    return open_delimited(text, options)


def _is_binary(start: bytes) -> bool:
    is_text = start.startswith((b"\x1f\x8b", b"\xff\xfe", b"\xfe\xff"))
    return not is_text and len(re.findall(rb"[\x00-\x08\x0e-\x1a]", start)) > len(start) / 20 + 1


def _in_natural_order(path: Path) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", str(path))]


def _open_folder(folder: Path, options: TableOptions) -> Cells:
    """Open the parts of one table, in the order of their names."""
    files = [
        path
        for path in sorted(folder.rglob("*"), key=_in_natural_order)
        if path.is_file() and not any(part[0] in "._" for part in path.relative_to(folder).parts)
    ]
    parts = [path for path in files if _suffix(path) in _PARTS]
    if not parts:
        raise SomsimError(f"the folder {folder} holds no CSV, Parquet or .npy file")
    first = open_path(parts[0], options)
    notes = [f"read {len(parts)} files in the order of their names, from {parts[0].name}"]
    if others := [path.name for path in files if _suffix(path) not in _PARTS]:
        notes.append(f"did not read {listing(others)}")

    def batches(numeric: Collection[str]) -> Iterator[Batch]:
        for path in parts:
            cells = first if path == parts[0] else open_path(path, options)
            order = list(map(Finder(cells.names).get, first.names))
            if None in order or len(cells.names) != len(order):
                odd = sorted(set(cells.names) ^ set(first.names))
                raise SomsimError(f"{path} and {parts[0].name} differ in columns: {listing(odd)}")
            for batch in cells.batches(numeric):
                frame = batch.frame[order]  # type: ignore[index]
                frame.columns = first.names
                yield batch._replace(frame=frame)
            notes.extend(cells.notes)

    return replace(first, origin=str(folder), batches=batches, notes=notes)
