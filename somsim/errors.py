"""The errors that somsim raises on purpose."""

from collections.abc import Iterable
from difflib import get_close_matches


class SomsimError(ValueError):
    """A mistake that the user can mend. The message names the cause and the remedy."""


class Undefined(SomsimError):
    """A metric has no value for this network. The message says why."""


class Unwritable(SomsimError):
    """A file cannot be written, as on a full disk."""


class PluginError(RuntimeError):
    """A plugin raised an exception or returned something unusable."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """Return a sentence that points from a misspelt word to what is known."""
    choices = sorted(known)
    by_folded = {choice.casefold(): choice for choice in choices}
    if close := get_close_matches(word.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[close[0]]!r}?"
    if not choices:
        return "There is nothing to choose from."
    return f"Choose from {', '.join(choices[:30])}{', ...' if len(choices) > 30 else '.'}"
