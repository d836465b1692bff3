"""Consoles on which users' text stays text."""

import re
import sys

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


def can_redraw() -> bool:
    """Tell whether all output goes to a terminal that can move its cursor."""
    terminal = console(stderr=True)
    attached = sys.stdout.isatty() and sys.stderr.isatty()
    return attached and terminal.is_terminal and not terminal.is_dumb_terminal


def say(text: object, style: str = "", stderr: bool = False) -> None:
    """Print one unwrapped line, above the dashboard if that is showing."""
    terminal = console(stderr)
    with terminal.capture() as line:
        terminal.print(literal(text, style), soft_wrap=True)
    # The dashboard stands in for these streams, which a console would write past.
    print(line.get(), end="", file=sys.stderr if stderr else sys.stdout, flush=True)
