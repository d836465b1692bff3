"""Column names: making them unique, and finding the one that a user means."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from somsim.errors import SomsimError, suggestion


class Wanted(NamedTuple):
    """The columns of a trained network."""

    columns: list[str]
    named: bool
    roles: Mapping[str, str]
    """Parts that are given to the columns of these names, where the new data has them."""
    picked: Sequence[int] = ()
    """As in `Table`. New data that is as wide gives up the same columns."""


def default_names(count: int) -> list[str]:
    return [f"x{number}" for number in range(1, count + 1)]


def picked_from(names: Sequence[str], picked: Sequence[int]) -> list[str]:
    """Return those of `names` that a table's `picked` marks, in the order that it gives."""
    return [name for place, name in sorted(zip(picked, names, strict=True)) if place >= 0]


def unique_names(given: Sequence[str], notes: list[str]) -> list[str]:
    """Tidy a header. A blank name becomes x and the column's number; a repeated one is numbered."""
    tidy = [
        unicodedata.normalize("NFC", " ".join(name.replace("\0", "").split())) for name in given
    ]
    taken, names = set(tidy), {}  # type: ignore[var-annotated]
    for place, written in enumerate(tidy, 1):
        name, copy = written or f"x{place}", 1
        while name in names or (name != written and name in taken):
            copy += 1
            name = f"{written or f'x{place}'}_{copy}"
        if written and name != written:
            notes.append(f"column {place} repeats the name {written!r} and is called {name!r}")
        names[name] = None
    return list(names)


def listing(names: Iterable[object], most: int = 8) -> str:
    shown = [repr(name) for name in names]
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def _folded(name: str) -> str:
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", name)).strip().casefold()


class Finder:
    """Finds a column by its exact name, or else in spite of letter case and spacing."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names, self._exact = names, set(names)

    @cached_property
    def _loose(self) -> dict[str, str | None]:
        loose: dict[str, str | None] = {}
        for name in self._names:
            loose[_folded(name)] = None if _folded(name) in loose else name
        return loose

    def get(self, name: str) -> str | None:
        return name if name in self._exact else self._loose.get(_folded(name))

    def need(self, name: str, option: str, origin: str) -> str:
        if (found := self.get(name)) is not None:
            return found
        hint = suggestion(name, self._names)
        if name.lstrip("-").isdigit():
            hint = f"Give its name, not its place: {listing(self._names, 30)}."
        raise SomsimError(f"{option}: {origin} has no column {name!r}. {hint}")
