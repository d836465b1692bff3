"""The data (.lrn) and class (.cls) files of the Databionic ESOM tools."""

from collections.abc import Collection, Iterator

import polars as pl

from somsim.errors import SomsimError
from somsim.signals.reading.cells import Batch, Cells
from somsim.signals.reading.names import unique_names
from somsim.signals.reading.text import Text, as_words

_KEY, _USED, _CLASS = "9", "1", "3"


def _headers(text: Text) -> list[str]:
    return [line[1:].strip() for line in text.head if line.startswith("%")]


def open_lrn(text: Text) -> Cells:
    """Open a data file, with the labels of the .cls file of the same name if there is one."""
    headers = _headers(text)
    if len(headers) < 3:
        raise SomsimError(
            f"{text.path} is no ESOM data file: it lacks the % lines that give its rows, columns "
            "and column types"
        )
    types, named = headers[2].split(), len(headers) > 3
    given = headers[3].split() if named else [""] * len(types)
    if len(given) != len(types):
        given = headers[3].split("\t")
    if len(given) != len(types):
        raise SomsimError(f"{text.path} has {len(types)} column types but {len(given)} names")
    if headers[1] != str(len(types)):
        text.notes.append(f"the header declares {headers[1]} columns, but {len(types)} have a type")
    *names, label = unique_names([*given, "class"], [])
    by_type = {kind: [n for n, t in zip(names, types, strict=True) if t == kind] for kind in types}
    roles = {r: by_type[t][0] for r, t in (("id", _KEY), ("label", _CLASS)) if t in by_type}
    classes = _classes_beside(text) if "id" in roles and "label" not in roles else None

    def batches(numeric: Collection[str]) -> Iterator[Batch]:
        rows = 0
        for lines in text.lines(comments="#%"):
            batch, _ = as_words(lines, names)
            if classes is not None:
                labels = batch.frame[roles["id"]].replace_strict(*classes, default=None)
                batch = batch._replace(frame=batch.frame.with_columns(labels.alias(label)))
            rows += len(batch.lines)
            yield batch
        if headers[0] != str(rows):
            text.notes.append(f"the header declares {headers[0]} rows, but there are {rows}")

    if classes is not None:
        roles["label"] = label
    columns = names if classes is None else [*names, label]
    return Cells(
        str(text.path), columns, named, batches, text.notes, roles, by_type.get(_USED, []), "."
    )


def open_cls(text: Text) -> Cells:
    """Open a class file by itself, as the columns "key" and "class"."""
    names = ["key", "class"]

    def batches(numeric: Collection[str]) -> Iterator[Batch]:
        return (as_words(lines, names)[0] for lines in text.lines(comments="#%"))

    roles = {"id": "key", "label": "class"}
    return Cells(str(text.path), names, True, batches, text.notes, roles, ["class"], ".")


def _classes_beside(data: Text) -> tuple[pl.Series, pl.Series] | None:
    """Return the keys and their classes, by name where the file names them."""
    path = data.path.with_suffix(".CLS" if data.path.suffix.isupper() else ".cls")
    if not path.is_file():
        return None
    text = Text(path)
    frames = [batch.frame for batch in open_cls(text).batches(())]
    if not frames:
        return None
    keys, classes = pl.concat(frames).unique(maintain_order=True)
    for key in keys.filter(keys.is_duplicated()).head(1):
        raise SomsimError(f"{path} gives the key {key} two classes")
    legend = [line.split("\t" if "\t" in line else None) for line in _headers(text)[1:]]
    # After its number a class has a name, or a colour of three numbers, or both.
    titles = {row[0].strip(): row[1].strip() for row in legend if len(row) in (2, 5)}
    data.notes.append(f"took the labels from {path.name}")
    return keys, classes.replace(titles) if titles else classes
