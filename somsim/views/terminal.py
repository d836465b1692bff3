"""Consoles on which users' text stays text."""

import re

from rich.console import Console
from rich.text import Text

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: object) -> str:
    """Spell out the characters that a terminal would obey instead of show."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(text))


def literal(text: object, style: str = "") -> Text:
    return Text(printable(text), style)


def console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(text: object, style: str = "", stderr: bool = False) -> None:
    """Print one unwrapped line."""
    console(stderr).print(literal(text, style), soft_wrap=True)
