"""The errors that somsim raises on purpose."""

import sys
import traceback
from collections.abc import Iterable
from difflib import get_close_matches

_LIBRARIES = {*sys.stdlib_module_names, "numba", "numpy", "pluggy", "pydantic", "scipy", "somsim"}


class SomsimError(ValueError):
    """A mistake that the user can mend. The message names the cause and the remedy."""


class Undefined(SomsimError):
    """A metric has no value for this network. The message says why."""


class Halt(SomsimError):
    """What no run can go on after: a file that cannot be written, or a cluster that is lost."""


class PluginError(RuntimeError):
    """A plugin raised an exception or returned something unusable."""


def located(error: BaseException) -> str:
    """Describe an exception on one line, with the place in a plugin that it came from."""
    frames = list(traceback.walk_tb(error.__traceback__))
    foreign = [
        f" ({frame.f_code.co_filename}, line {line})"
        for frame, line in frames
        if frame.f_globals.get("__name__", "").partition(".")[0] not in _LIBRARIES
    ]
    return f"{type(error).__name__}: {error}{foreign[-1] if foreign else ''}"


def suggestion(word: str, known: Iterable[str]) -> str:
    """Return a sentence that points from a misspelt word to what is known."""
    choices = sorted(known)
    by_folded = {choice.casefold(): choice for choice in choices}
    if close := get_close_matches(word.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[close[0]]!r}?"
    if not choices:
        return "There is nothing to choose from."
    return f"Choose from {', '.join(choices[:30])}{', ...' if len(choices) > 30 else '.'}"
