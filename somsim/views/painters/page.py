"""Panels as HTML with inline SVG.

The report is written after every run, and importing matplotlib takes longer than most runs do.
Here names also stay text, which a browser can search and show in any script.
"""

import base64
import html
import io
from importlib.resources import files
from typing import Any

import numpy as np

from somsim.arrays import Array
from somsim.text import printable
from somsim.views.colours import FAINT, INK, MUTED, Ramp, channels
from somsim.views.panel import FONT, Cells, Dots, Lines, Panel, Words
from somsim.views.pictures.picture import Picture

_MOST_POLYGONS = 400
# Coordinates are whole numbers of these steps to a point, which keeps the page small.
_STEPS = 5
# A panel is shown at so many pixels to a point. Its axes can be read down to the second figure,
# and a map without axes to the third.
_PIXELS, _LEAST_FRAMED, _LEAST_BARE = 1.4, 0.92, 0.76
_OVERHANG = 12


def escaped(text: object) -> str:
    return html.escape(printable(text))


def embedded(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def fragment(content: str) -> str:
    """Wrap HTML with the styles that it needs, which touch nothing outside it."""
    styles = files(__package__).joinpath("page.css").read_text("utf-8")
    return f'<div class="somsim"><style>{styles}</style>{content}</div>'


def gallery(*pictures: Picture, across: int = 0) -> str:
    """Return the pictures' panels and notes. A row holds what fits, but at most `across`."""
    panels = [panel for picture in pictures for panel in picture.panels]
    notes = dict.fromkeys(note for picture in pictures for note in picture.notes)
    share = 100 / (across + 0.9) if across else 0
    least = f"max({max(map(_least_width, panels), default=0):.0f}px,160px,{share:.0f}%)"
    return (
        f'<div class="gallery" style="--least:{least}">'
        + "".join(map(_figure, panels))
        + "</div>"
        + f'<p class="note">{escaped(" ".join(notes))}</p>' * bool(notes)
    )


def _least_width(panel: Panel) -> float:
    width = panel.size[0] + panel.margins[0] + _OVERHANG
    return width * (_LEAST_FRAMED if panel.framed else _LEAST_BARE)


def _figure(panel: Panel) -> str:
    (left, bottom), (width, height) = panel.margins, panel.size
    top, right = (5, _OVERHANG) if panel.framed else (0, 0)
    box = np.array([-left, -top, left + width + right, top + height + bottom]) * _STEPS
    marks = "".join(_PAINTERS[type(mark)](mark, panel) for mark in panel.marks)
    legend = "".join(
        f'<span><i style="background:{colour}"></i>{escaped(name)}</span>'
        for name, colour in panel.legend.items()
    )
    legend = legend and f'<div class="legend">{legend}</div>'
    return (
        f"<figure><figcaption>{escaped(panel.title)}</figcaption>"
        f'<svg role="img" aria-label="{escaped(panel.title)}" viewBox="{_numbers(box)}" '
        f'width="{box[2] / _STEPS * _PIXELS:.0f}" font-size="{(FONT + 1) * _STEPS:g}" '
        f'text-anchor="middle" stroke-linecap="round" stroke-linejoin="round">'
        f"{_frame(panel) if panel.framed else ''}{marks}</svg>"
        f"{_key(panel.key, panel.key_ticks) if panel.key else ''}{legend}</figure>"
    )


def _places(panel: Panel, points: Array) -> Array:
    return np.rint(panel.fractions(points) * panel.size * _STEPS).astype(np.int64)


def _numbers(values: Array) -> str:
    return " ".join(f"{value:.0f}" for value in values.ravel().tolist())


def _path(places: Array, ending: str, style: str) -> str:
    """Return one path that visits (shapes, points, 2), in relative steps."""
    count, length, _ = places.shape
    pattern = "M%d %d" + "l%d %d" * (length - 1) + ending
    steps = np.concatenate([places[:, :1], np.diff(places, axis=1)], axis=1)
    return f'<path {style} d="{pattern * count % tuple(steps.ravel().tolist())}"/>' if count else ""


def _stroke(colour: str, width: float, opacity: float = 1) -> str:
    return f'fill="none" stroke="{colour}" stroke-width="{width * _STEPS:.1f}" opacity="{opacity}"'


def _dots(dots: Dots, panel: Panel) -> str:
    style = _stroke(dots.colour, dots.size, dots.opacity)
    return _path(_places(panel, dots.points)[:, None], "h0", style)


def _lines(lines: Lines, panel: Panel) -> str:
    style = _stroke(lines.colour, lines.width, lines.opacity)
    path = _path(_places(panel, np.nan_to_num(lines.paths)), "", style)
    # An inner svg clips what it holds.
    width, height = np.multiply(panel.size, _STEPS)
    return f'<svg width="{width:.0f}" height="{height:.0f}">{path}</svg>'


def _cells(cells: Cells, panel: Panel) -> str:
    sheet, table = cells.sheet, cells.ramp.table
    levels = cells.ramp.levels(cells.values)
    if len(levels) > _MOST_POLYGONS:
        return _image(cells, levels, panel)
    if sheet.tiled:
        shapes = _places(panel, sheet.positions[:, None] + sheet.corners)
        paths = (_path(shapes[levels == n], "z", f'fill="{table[n]}"') for n in np.unique(levels))
        return f'<g stroke="#fff" stroke-width="2">{"".join(paths)}</g>'
    size = 2 * sheet.reach * panel.size[0] / panel.x.span
    discs = (Dots(sheet.positions[levels == n], table[n], size) for n in np.unique(levels))
    return "".join(_dots(dots, panel) for dots in discs)


def _image(cells: Cells, levels: Array, panel: Panel) -> str:
    from PIL import Image

    # Finer than it is shown, for sharp screens, unless the cells are mere specks anyway.
    density = _PIXELS * (1.7 if len(levels) <= 10_000 else 1.2)
    units = cells.sheet.raster(*np.ceil(np.multiply(panel.size, density)).astype(int))
    table = cells.ramp.table
    image = Image.fromarray(np.append(levels, len(table)).astype(np.uint8)[units])
    image.putpalette(channels([*table, "#ffffff"]).tobytes())
    image.save(file := io.BytesIO(), "png", transparency=len(table), compress_level=4)
    width, height = np.multiply(panel.size, _STEPS)
    return (
        f'<image width="{width:.0f}" height="{height:.0f}" preserveAspectRatio="none" '
        f'href="{embedded(file.getvalue())}"/>'
    )


def _words(words: Words, panel: Panel) -> str:
    texts = []
    for number, (x, y) in enumerate(_places(panel, words.points).tolist()):
        halo = f' stroke="{words.backing[number]}"' if words.backing else ""
        texts.append(_text(x, y, words.texts[number], words.colours[number], halo))
    style = f'font-size="{words.size * _STEPS * 1.1:.0f}" stroke-width="{3 * _STEPS}"'
    return f'<g {style} paint-order="stroke">{"".join(texts)}</g>'


_PAINTERS: dict[type, Any] = {Dots: _dots, Lines: _lines, Cells: _cells, Words: _words}


def _text(x: float, y: float, text: str, colour: str = MUTED, more: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" dy=".35em" fill="{colour}"{more}>{escaped(text)}</text>'


def _frame(panel: Panel) -> str:
    width, height = np.multiply(panel.size, _STEPS)
    outline, texts = [f"M0 0V{height:.0f}H{width:.0f}"], []
    for value, text in panel.ticks[0].items():
        x = panel.x.fraction(value) * width
        outline.append(f"M{x:.0f} {height:.0f}v{2 * _STEPS}")
        texts.append(_text(x, height + 9 * _STEPS, text))
    for value, text in panel.ticks[1].items():
        y = (1 - panel.y.fraction(value)) * height
        outline.append(f"M0 {y:.0f}h-{2 * _STEPS}")
        colour = INK if panel.y.names else MUTED
        texts.append(_text(-5 * _STEPS, y, text, colour, ' text-anchor="end"'))
    texts.append(_text(width / 2, height + 23 * _STEPS, panel.x.label))
    upright = ' transform="rotate(-90)"'
    texts.append(_text(-height / 2, (6 - panel.margins[0]) * _STEPS, panel.y.label, MUTED, upright))
    return f'<path {_stroke(FAINT, 0.8)} d="{"".join(outline)}"/>{"".join(texts)}'


def _key(ramp: Ramp, ticks: dict[float, str]) -> str:
    axis, stops = ramp.axis, [*ramp.colours[:-1:16], ramp.colours[-1]]
    texts = "".join(
        f'<span style="left:{axis.fraction(value):.1%}">{text}</span>'
        for value, text in ticks.items()
    )
    shades = f"linear-gradient(90deg,{','.join(stops)})"
    return f'<div class="key" style="background:{shades}">{texts}</div>'
