"""Single keys from the terminal, as they are pressed."""

import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Reader = Callable[[float], list[str]]

_KEY = re.compile(r"\x1b[\[O][0-9;]*.|.", re.DOTALL)
_ARROWS = {"A": "up", "B": "down", "C": "right", "D": "left"}


@contextmanager
def keyboard() -> Iterator[Reader]:
    """Yield a function that waits at most so many seconds and returns the keys pressed."""
    if sys.stdin is None or not sys.stdin.isatty():
        yield _nothing
    elif sys.platform == "win32":
        yield _from_windows
    else:
        import termios
        import tty

        usual = termios.tcgetattr(sys.stdin)
        try:
            tty.setcbreak(sys.stdin, termios.TCSANOW)
            yield _from_terminal
        finally:
            termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, usual)


def _nothing(seconds: float) -> list[str]:
    time.sleep(seconds)
    return []


def _from_terminal(seconds: float) -> list[str]:
    import select

    if not select.select([sys.stdin], [], [], seconds)[0]:
        return []
    keys = _KEY.findall(os.read(sys.stdin.fileno(), 256).decode("latin-1"))
    # Nothing to read from a stream that is ready means that the terminal has closed.
    return [_ARROWS.get(key[-1], "") if len(key) > 1 else key.lower() for key in keys] or ["q"]


def _from_windows(seconds: float) -> list[str]:
    keys = _nothing(seconds)
    if sys.platform == "win32":
        import msvcrt

        while msvcrt.kbhit():
            keys.append(msvcrt.getwch().lower())
    return keys
