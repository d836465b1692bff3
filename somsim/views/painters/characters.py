"""Panels in a terminal: braille with its 2 x 4 dots to a character, or else ASCII."""

from functools import cache
from typing import NamedTuple

import numpy as np
from rich.segment import Segment
from rich.style import Style

from somsim.arrays import Array
from somsim.views.panel import Cells, Dots, Lines, Panel

Line = list[Segment]

_BRAILLE, _BITS = 0x2800, np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
_SLOPES = np.array([ord(letter) for letter in "-\\|/"])
_BLOCK = [(-0.5, -0.5), (-0.5, 0.49), (0.49, -0.5), (0.49, 0.49)]
# Fewer shades make longer runs of one style, and so less for the terminal to read.
_SHADES = 32


class Abilities(NamedTuple):
    unicode: bool = True
    colour: bool = True


@cache
def style(definition: str) -> Style | None:
    return Style.parse(definition) if definition else None


def paint(panel: Panel, columns: int, rows: int, abilities: Abilities) -> list[Line]:
    """Fill so many characters with the panel's marks, whose colours are rich's styles.

    A character has one colour, so it shows only the last mark that touches it. Lines that run
    together take turns.
    """
    letters = np.full((rows, columns), ord(" "))
    inks, styles = np.zeros((rows, columns), np.int64), [""]
    size = np.array([2 * columns, 4 * rows])
    lined = np.zeros((rows, columns), bool)
    for mark in panel.marks:
        if isinstance(mark, Cells):
            return _cells(mark, columns, rows, abilities)
        if isinstance(mark, Lines):
            dots, shapes = _along(panel.fractions(mark.paths).clip(0, 1) * (size - 1))
        elif isinstance(mark, Dots):
            points = panel.fractions(mark.points) * (size - 1)
            dots, shapes = _around(points, mark.size, abilities.unicode)
        else:
            continue
        x, y = np.rint(dots).astype(np.int64).clip(0, size - 1).T
        if isinstance(mark, Lines):
            free = ~lined[y // 4, x // 2] | (x // 2 % 2 == 0)
            x, y, shapes = x[free], y[free], shapes[free]
            lined[y // 4, x // 2] = True
        if abilities.unicode:
            lit = np.zeros((rows, 4, columns, 2), np.int64)
            lit[y // 4, y % 4, x // 2, x % 2] = _BITS[y % 4, x % 2]
            shapes = _BRAILLE + lit.sum(axis=(1, 3))[y // 4, x // 2]
        letters[y // 4, x // 2], inks[y // 4, x // 2] = shapes, len(styles)
        styles.append(mark.colour)
    return _lines(letters, inks, styles)


def _along(paths: Array) -> tuple[Array, Array]:
    """Return dots along the paths, and for ASCII the letter of the slope at each."""
    starts, steps = paths[:, :-1].reshape(-1, 2), np.diff(paths, axis=1).reshape(-1, 2)
    counts = np.ceil(np.abs(steps).max(axis=1)).astype(np.int64) + 1
    owners = np.arange(len(counts)).repeat(counts)
    places = np.arange(counts.sum()) - (counts.cumsum() - counts)[owners]
    shares = places / (counts[owners] - 1).clip(1)
    slopes = np.rint(np.arctan2(steps[:, 1], steps[:, 0]) * 4 / np.pi).astype(np.int64) % 4
    return starts[owners] + shares[:, None] * steps[owners], _SLOPES[slopes[owners]]


def _around(points: Array, size: float, unicode: bool) -> tuple[Array, Array]:
    """A size of 2 is a block of four dots. In ASCII it is a ring, and anything less a point."""
    if size >= 2 and unicode:
        points = (points[:, None] + _BLOCK).reshape(-1, 2)
    return points, np.array(ord("o" if size >= 2 else "."))


def _cells(cells: Cells, columns: int, rows: int, abilities: Abilities) -> list[Line]:
    """In colour a character holds two cells, one above the other. Without, it is a shade."""
    table, step = cells.ramp.table, len(cells.ramp.colours) // _SHADES
    levels = np.append(cells.ramp.levels(cells.values) // step, _SHADES)
    if not (abilities.colour and abilities.unicode):
        marks = "·░▒▓█ " if abilities.unicode else ".:-=+*#@ "
        shades = np.array([ord(mark) for mark in marks])
        letters = shades[levels[cells.sheet.raster(columns, rows)] * (len(shades) - 1) // _SHADES]
        return _lines(letters, np.zeros_like(letters), [""])
    pixels = levels[cells.sheet.raster(columns, 2 * rows)]
    upper, lower = pixels[::2], pixels[1::2]
    letters = np.where(upper < _SHADES, ord("▀"), np.where(lower < _SHADES, ord("▄"), ord(" ")))
    pairs, inks = np.unique(upper * (_SHADES + 1) + lower, return_inverse=True)
    styles = [
        " on ".join(table[level * step] for level in divmod(pair, _SHADES + 1) if level < _SHADES)
        for pair in pairs.tolist()
    ]
    return _lines(letters, inks.reshape(letters.shape), styles)


def _lines(letters: Array, inks: Array, styles: list[str]) -> list[Line]:
    """Join the neighbours that share a style."""
    rows, columns = letters.shape
    text = letters.astype("<u4").tobytes().decode("utf-32-le")
    starts = np.flatnonzero(np.diff(inks, axis=1, prepend=-1)).tolist()
    lines: list[Line] = [[] for _ in range(rows)]
    ends, chosen = [*starts[1:], len(text)], inks.ravel()[starts].tolist()
    for start, end, ink in zip(starts, ends, chosen, strict=True):
        lines[start // columns].append(Segment(text[start:end], style(styles[ink])))
    return lines
