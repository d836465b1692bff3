"""The pieces of the dashboard. Each is a patch of lines that are all equally long."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from rich.cells import cell_len, set_cell_size
from rich.segment import Segment

from somsim.text import printable
from somsim.views.lockstep import Snapshot
from somsim.views.painters.characters import Abilities, Line, paint, style
from somsim.views.panel import Dots, Lines, Mark, Panel
from somsim.views.pictures.charts import curve, curves_panel
from somsim.views.pictures.maps import u_matrix_picture
from somsim.views.pictures.net import Viewport
from somsim.views.subject import Sample
from somsim.views.wording import abbreviated, counted

Patch = list[Line]

CAPTION_LINES = 2
# The colours of classes that can be read on a dark and on a light background.
MODEL_COLOURS = ("#3fa0e0", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#999933")
_SIGNALS = "dim #8a94a0"
_MOST_SIGNALS = 1500


def text(width: int, abilities: Abilities, *parts: tuple[str, str], centred: bool = False) -> Line:
    """Return a line of exactly this width, from texts and their styles."""
    line, room = [], width
    for words, look in parts:
        words = printable(words).replace("\n", " ")
        if not abilities.unicode:
            words = words.encode("ascii", "backslashreplace").decode()
        if cell_len(words) > room > 0:
            words = set_cell_size(words, room - 1) + ("…" if abilities.unicode else "~")
        if room > 0:
            line.append(Segment(words, style(look)))
            room -= cell_len(words)
    before = room // 2 * centred
    return [Segment(" " * before), *line, Segment(" " * (room - before))]


def fitting(width: int, parts: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """Return the first part, and as many more as fit whole, with gaps between them."""
    kept = list(parts[:1])
    for words, look in parts[1:]:
        if sum(cell_len(words) for words, _ in kept) + 2 + cell_len(words) <= width:
            kept.append((f"  {words}", look))
    return kept


def blank(width: int, height: int) -> Patch:
    return [[Segment(" " * width)]] * height


def beside(*blocks: Patch) -> Patch:
    return [[part for line in lines for part in line] for lines in zip(*blocks, strict=True)]


class Tile:
    """Draws one model on one distribution, through a view that only ever widens."""

    def __init__(self, first: Snapshot, colour: str) -> None:
        self.colour, self._run = colour, first.run
        self._signals = first.subject.sample(_MOST_SIGNALS).signals
        self._viewport = Viewport.of(first.subject.net, self._signals)

    def suits(self, snapshot: Snapshot) -> bool:
        """Another seed of a table may have another holdout, and with it another scaling."""
        run = snapshot.run
        same_rows = snapshot.subject.table is None or run.seed == self._run.seed
        return run.distribution_label == self._run.distribution_label and same_rows

    def draw(
        self, snapshot: Snapshot, title: str, size: tuple[int, int], u_matrix: bool, can: Abilities
    ) -> Patch:
        width, rows = size[0], size[1] - CAPTION_LINES
        net = snapshot.subject.net
        counts = [counted(net.layout.size, "unit"), f"{abbreviated(net.signals)} signals"]
        facts = [f"{name} {abbreviated(value)}" for name, value in snapshot.status.items()]
        if u_matrix and has_u_matrix(snapshot):
            panel, title = u_matrix_picture(snapshot.subject).panels[0], f"{title}: U-matrix"
            assert panel.key is not None
            facts = [f"distances {abbreviated(panel.key.low)} to {abbreviated(panel.key.high)}"]
        else:
            panel = self._net(snapshot, min(width - 2, 2 * rows), can)
            title += ", projected" * (net.dim > 2)
        above = [(title, f"bold {self.colour}"), *((count, "") for count in counts)]
        captions = (fitting(width - 1, parts) for parts in (above, [(f, "") for f in facts]))
        top, bottom = (text(width, can, *parts, centred=True) for parts in captions)
        return [top, *_centred(panel, width, rows, can), bottom]

    def _net(self, snapshot: Snapshot, columns: int, can: Abilities) -> Panel:
        subject = snapshot.subject
        if subject.table is None:
            self._signals = subject.sample(_MOST_SIGNALS).signals
        self._viewport = self._viewport.holding(subject.net, self._signals)
        sample = Sample(self._signals[:: 1 + len(self._signals) // max(60, columns**2 // 2)])
        panel, _ = self._viewport.panel(subject.net, sample, max(10, columns * 2 // 3))
        (edges,) = (mark for mark in panel.marks if isinstance(mark, Lines))
        signals, *units = (mark.points for mark in panel.marks if isinstance(mark, Dots))
        ink, points = f"bold {self.colour}", np.vstack(units)
        marks: list[Mark] = [Dots(signals, _SIGNALS, 1), edges._replace(colour=ink)]
        # In braille the edges show where the units are, and a unit's dot would wipe them out.
        if can.unicode and len(edges.paths):
            marks.insert(1, Dots(points, ink, 1))
        else:
            few = len(points) < columns**2 / 6 or not can.unicode
            marks.append(Dots(points, ink, 2 if few else 1))
        return replace(panel, marks=marks)


def has_u_matrix(snapshot: Snapshot) -> bool:
    """A graph has one too, but its layout would jump about from frame to frame."""
    layout = snapshot.subject.net.layout
    return layout.grid is not None and len(layout.edges) > 0


def _centred(panel: Panel, width: int, height: int, can: Abilities) -> Patch:
    """Paint a panel in its own shape. A character is about twice as tall as it is wide."""
    scale = min((width - 2) / panel.size[0], 2 * height / panel.size[1])
    columns, rows = max(1, round(scale * panel.size[0])), max(1, round(scale * panel.size[1] / 2))
    left, top = (width - columns) // 2, (height - rows) // 2
    painted = paint(panel, columns, rows, can)
    middle = beside(blank(left, rows), painted, blank(width - columns - left, rows))
    return blank(width, top) + middle + blank(width, height - rows - top)


def chart(
    runs: Sequence[tuple[Snapshot, str]], column: str, size: tuple[int, int], can: Abilities
) -> Patch:
    """Draw the learning curves of some runs, each in its colour, with their latest values."""
    (width, height), margin = size, 9
    curves = [(curve(snapshot.history, column), colour) for snapshot, colour in runs]
    lines = [Lines(points[None], colour, 1) for points, colour in curves if len(points)]
    panel = curves_panel("", lines, column, {})
    latest = [(abbreviated(line.paths[0, -1, 1]), line.colour) for line in lines]
    values = [value for line in lines for value in line.paths[0, :, 1]]
    floored = height > 6
    rows, across, labels = height - 1 - floored, width - margin - 1, {}
    if values and min(values) < max(values):
        panel.y = panel.y._replace(low=min(values), high=max(values))
        labels = {rows - 1: abbreviated(panel.y.low), 0: abbreviated(panel.y.high)}
    upright, corner, level = "│└─" if can.unicode else "|+-"
    scale = [text(margin, can, (f"{labels.get(n, ''):>8}{upright}", "dim")) for n in range(rows)]
    end = f" {abbreviated(panel.x.high)} signals" * bool(labels)
    floor = text(width, can, (f"{corner:>{margin}}{end.rjust(across, level)}", "dim"))
    heading = fitting(width, [(f" {column}", ""), *latest])
    return [
        text(width, can, *(heading if len(heading) > len(latest) else heading[:1])),
        *beside(scale, paint(panel, across, rows, can), blank(1, rows)),
        *[floor] * floored,
    ]
