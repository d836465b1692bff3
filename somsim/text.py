"""Users' text: its encoding on the way in, and forms in which it stays text on the way out."""

import re
from pathlib import Path

from somsim.errors import SomsimError

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def encoding_of(data: bytes, path: Path) -> str:
    """Return the first of UTF-8, UTF-16 with its mark, and Western Windows that reads `data`."""
    from charset_normalizer import from_bytes

    # With no sample to judge the wording by, it cannot take a few accents for another script.
    found = from_bytes(data, 1, 1, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if found is None:
        raise SomsimError(f"{path} is in an unknown encoding. Save it as UTF-8.")
    return found.encoding


def printable(text: object) -> str:
    """Spell out the characters that a terminal would obey instead of show."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(text))


def as_cell(text: str) -> str:
    """Return text in a form that a spreadsheet shows and does not evaluate."""
    if text.lstrip()[:1] in ("=", "+", "-", "@"):
        try:
            float(text)
        except ValueError:
            return "'" + text
    return text
