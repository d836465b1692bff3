"""Consoles on which users' text stays text."""

import sys

from rich.console import Console
from rich.text import Text

from somsim.text import printable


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
