"""Weka's ARFF files."""

import re

from somsim.errors import SomsimError
from somsim.signals.reading.cells import Cells
from somsim.signals.reading.delimited import Delimited
from somsim.signals.reading.margins import without_margins
from somsim.signals.reading.names import unique_names
from somsim.signals.reading.text import Text

_ATTRIBUTE = re.compile(r"""\s*@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(.*)""", re.IGNORECASE)


def open_arff(text: Text) -> Cells:
    """Open a file whose numeric attributes are the signal, and whose class is the label."""
    given, types = [], []
    lines = (line for chunk in text.chunks() for line in chunk.decode().split("\n")[:-1])
    for skip, line in enumerate(lines, 1):  # noqa: B007
        if line.strip().lower().startswith("@data"):
            break
        if attribute := _ATTRIBUTE.match(line):
            given.append(attribute[1].strip("'\""))
            types.append(attribute[2].lower())
    else:
        raise SomsimError(f"{text.path} is no ARFF file: it has no @data line")
    if not given:
        raise SomsimError(f"{text.path} is no ARFF file: it has no @attribute line")
    first = next((line.strip() for line in lines if line.strip()[:1] not in "%"), "")
    if first.startswith("{"):
        raise SomsimError(f"{text.path} is sparse ARFF, which is not read. Save it dense.")
    names = unique_names(given, text.notes)
    typed = list(zip(names, types, strict=True))
    trained = [name for name, kind in typed if kind.startswith(("numeric", "real", "integer"))]
    nominal = [name for name, kind in typed if kind.startswith("{")]
    # Weka takes the last attribute as the class.
    labels = [n for n in nominal if n.lower() == "class"] or [n for n in nominal if n == names[-1]]
    quote = '"' if '"' in first else "'"
    parser = Delimited(text, names, skip, "," if "," in first else " ", quote, "%")
    return Cells(
        str(text.path),
        names,
        True,
        lambda numeric: without_margins(parser.batches(numeric), text.notes),
        text.notes,
        {"label": labels[0]} if labels else {},
        trained,
        ".",
    )
