"""Panels on matplotlib axes. Only a call without axes from Python touches pyplot."""

import math
import textwrap
from functools import cache
from typing import IO, Any

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from somsim.errors import SomsimError
from somsim.text import printable
from somsim.views.axis import Axis
from somsim.views.colours import BLANK, FAINT, INK, MUTED, Ramp, channels
from somsim.views.panel import FONT, LETTER, Cells, Dots, Lines, Mark, Panel, Words
from somsim.views.pictures.picture import Picture

_MOST_POLYGONS, _RASTER_DPI = 5000, 240
_PAD, _LINE, _KEY = 9.0, 12.5, 28.0
_NARROWEST = 110.0
# Fonts for the scripts that matplotlib's own lacks.
_FALLBACKS = ("Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic")


def draw(picture: Picture, ax: Any = None) -> Any:
    """Paint on the caller's axes or a new pyplot figure. Return one axes, or an array of them."""
    if ax is None:
        from matplotlib import pyplot

        axes = lay_out(picture, pyplot.figure())
    else:
        axes = list(np.ravel(ax))
        if len(axes) < len(picture.panels):
            raise SomsimError(f"ax: this picture needs {len(picture.panels)} axes, not {len(axes)}")
    for panel, each in zip(picture.panels, axes, strict=False):
        paint(panel, each)
    return axes[0] if len(picture.panels) == 1 else np.array(axes[: len(picture.panels)])


def write(picture: Picture, file: IO[bytes], kind: str) -> None:
    figure = Figure(facecolor="white")
    draw(picture, lay_out(picture, figure))
    dpi = np.clip(1500 / figure.get_size_inches().max(), 130, 240)
    figure.savefig(file, format=kind, dpi=dpi, bbox_inches="tight", pad_inches=0.1)


def lay_out(picture: Picture, figure: Figure) -> list[Any]:
    """Size a figure and add axes for the panels. Their margins are known, so nothing is solved."""
    panels, across = picture.panels, picture.across
    left = max(panel.margins[0] for panel in panels) + _PAD
    inner = max(_NARROWEST, *(panel.size[0] for panel in panels))
    width = across * (left + inner + _PAD)
    boxes, down = [], 0.0
    for start in range(0, len(panels), across):
        row = panels[start : start + across]
        down += _PAD + max(len(_title(panel)) for panel in row) * _LINE
        boxes += [
            (n * width / across + left + (inner - panel.size[0]) / 2, down, *panel.size)
            for n, panel in enumerate(row)
        ]
        down += max(panel.size[1] + _below(panel) for panel in row) + _PAD
    notes = textwrap.wrap(" ".join(picture.notes), int(width / FONT / LETTER * 1.1))
    height = down + len(notes) * _LINE
    figure.set_size_inches(width / 72, height / 72)
    if notes:
        top = 1 - down / height
        figure.text(_PAD / width, top, "\n".join(notes), va="top", **_text(FONT - 0.5, MUTED))
    return [
        figure.add_axes((x / width, 1 - (y + h) / height, w / width, h / height))
        for x, y, w, h in boxes
    ]


def paint(panel: Panel, ax: Any) -> None:
    add_marks(panel.marks, ax)
    entitle(panel, ax)
    ax.set(xlim=(panel.x.low, panel.x.high), ylim=(panel.y.low, panel.y.high))
    if panel.true_shape:
        ax.set_aspect("equal")
    if panel.framed:
        ax.set(xscale=("linear", "log")[panel.x.log], yscale=("linear", "log")[panel.y.log])
        ax.spines[["top", "right"]].set_visible(False)
        ax.spines[["left", "bottom"]].set_color(FAINT)
        _mark_axis(ax.xaxis, panel.x, panel.ticks[0])
        _mark_axis(ax.yaxis, panel.y, panel.ticks[1])
    else:
        ax.set_axis_off()
    if panel.key:
        _key(panel, panel.key, ax)
    if panel.legend:
        _legend(panel, ax)


def entitle(panel: Panel, ax: Any) -> Any:
    return ax.set_title("\n".join(_title(panel)), y=1, pad=5, **_text(FONT + 2, INK))


def add_marks(marks: list[Mark], ax: Any) -> list[Any]:
    """Return the artists, from the back to the front."""
    artists = [artist for mark in marks for artist in _PAINTERS[type(mark)](mark, ax)]
    for order, artist in enumerate(artists):
        artist.set_zorder(1 + order / len(artists))
    return artists


def _dots(dots: Dots, ax: Any) -> list[Any]:
    style = {"s": dots.size**2, "c": dots.colour, "alpha": dots.opacity, "linewidths": 0}
    return [ax.scatter(*dots.points.T, **style)]


def _lines(lines: Lines, ax: Any) -> list[Any]:
    style: dict[str, Any] = {
        "color": lines.colour,
        "linewidth": lines.width,
        "alpha": lines.opacity,
    }
    if len(lines.paths) == 1:
        return ax.plot(*lines.paths[0].T, **style)
    return [ax.add_collection(LineCollection(list(lines.paths), capstyle="round", **style), False)]


def _cells(cells: Cells, ax: Any) -> list[Any]:
    sheet, ramp = cells.sheet, cells.ramp
    if len(cells.values) <= _MOST_POLYGONS:
        gap = 0.4 if len(cells.values) <= 1000 and sheet.tiled else 0
        polygons = PolyCollection(
            list(sheet.positions[:, None] + sheet.corners),
            array=np.ma.masked_invalid(cells.values),
            edgecolors="white" if gap else "face",
            linewidths=gap or 0.15,
            **_colouring(ramp),
        )
        return [ax.add_collection(polygons, False)]
    low, high = sheet.extent
    pixels = max(ax.bbox.size) / ax.figure.dpi * _RASTER_DPI
    units = sheet.raster(*np.ceil((high - low) * pixels / (high - low).max()).astype(int))
    colours = channels([*ramp.table, "#ffffff"])[np.append(ramp.levels(cells.values), -1)]
    extent = (low[0], high[0], low[1], high[1])
    return [ax.imshow(colours[units], extent=extent, origin="upper", interpolation="none")]


def _words(words: Words, ax: Any) -> list[Any]:
    artists = []
    for number, (point, text) in enumerate(zip(words.points, words.texts, strict=True)):
        style = _text(words.size, words.colours[number]) | {"ha": "center", "va": "center_baseline"}
        if words.backing:
            style["bbox"] = {"boxstyle": "round,pad=0.15", "fc": words.backing[number], "lw": 0}
        artists.append(ax.text(*point, printable(text), **style))
    return artists


_PAINTERS: dict[type, Any] = {Dots: _dots, Lines: _lines, Cells: _cells, Words: _words}


def _colouring(ramp: Ramp) -> dict[str, Any]:
    colours = ListedColormap(channels(ramp.colours) / 255).with_extremes(bad=BLANK)
    return {"cmap": colours, "norm": Normalize(ramp.low, ramp.high)}


def _mark_axis(drawn: Any, axis: Axis, ticks: dict[float, str]) -> None:
    drawn.set_tick_params(length=0 if axis.names else 2.5, pad=2.5, color=FAINT)
    colour = INK if axis.names else MUTED
    drawn.set_ticks(list(ticks), [printable(t) for t in ticks.values()], **_text(FONT, colour))
    drawn.set_minor_locator(NullLocator())
    drawn.set_label_text(printable(axis.label), **_text(FONT, MUTED))


def _key(panel: Panel, ramp: Ramp, ax: Any) -> None:
    width, height = panel.size
    share = panel.key_width / width
    strip = ax.inset_axes(((1 - share) / 2, -12 / height, share, 6 / height))
    bar = ax.figure.colorbar(ScalarMappable(**_colouring(ramp)), strip, orientation="horizontal")
    bar.outline.set_visible(False)
    _mark_axis(strip.xaxis, ramp.axis, panel.key_ticks)


def _legend(panel: Panel, ax: Any) -> None:
    dots = [Line2D([], [], marker="o", ms=5, ls="", color=c) for c in panel.legend.values()]
    legend = ax.legend(
        dots,
        ["name"] * len(dots),
        loc="upper center",
        bbox_to_anchor=(0.5, -(panel.margins[1] + 2) / panel.size[1]),
        ncols=_legend_columns(panel),
        fontsize=FONT,
        frameon=False,
        borderaxespad=0,
        handletextpad=0,
        columnspacing=0.6,
    )
    # Given as labels, names that begin with an underscore would be left out.
    for text, name in zip(legend.get_texts(), panel.legend, strict=True):
        text.set(text=printable(name), **_text(FONT, INK))


def _legend_columns(panel: Panel) -> int:
    entry = (max(map(len, panel.legend)) * LETTER + 2.6) * FONT
    return max(1, int(max(panel.size[0], _NARROWEST) // entry))


def _below(panel: Panel) -> float:
    rows = math.ceil(len(panel.legend) / _legend_columns(panel)) + 0.5 if panel.legend else 0
    return panel.margins[1] + _KEY * bool(panel.key) + rows * _LINE


def _title(panel: Panel) -> list[str]:
    letters = int(max(panel.size[0], _NARROWEST) / (FONT + 2) / LETTER * 1.1)
    return textwrap.wrap(printable(panel.title), letters, max_lines=4, placeholder="...")


@cache
def _fonts() -> list[str]:
    installed = set(fontManager.get_font_names())
    return ["sans-serif", *(name for name in _FALLBACKS if name in installed)]


def _text(size: float, colour: str) -> dict[str, Any]:
    """The style of all text. It is never read as mathematics."""
    plain = {"parse_math": False, "usetex": False}
    return plain | {"fontsize": size, "color": colour, "fontfamily": _fonts()}
