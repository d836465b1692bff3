"""The dashboard as a whole: a heading, the models side by side, their curves, and a footer."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from rich.live import Live
from rich.segment import Segment, Segments

from somsim.engine.experiment import Experiment
from somsim.engine.scoring import metric_columns
from somsim.views.dashboard.tiles import (
    CAPTION_LINES,
    MODEL_COLOURS,
    Patch,
    Tile,
    beside,
    blank,
    chart,
    has_u_matrix,
    text,
)
from somsim.views.lockstep import Snapshot
from somsim.views.painters.characters import Abilities, Line
from somsim.views.terminal import console

MOST_MODELS = len(MODEL_COLOURS)
_LEAST_TILE, _LEAST_CHART = (17, CAPTION_LINES + 3), (28, 5)


class Footer(NamedTuple):
    fraction: float
    facts: Sequence[str]
    keys: Sequence[tuple[str, str]] = ()


class Plan(NamedTuple):
    """Where things go. Sizes are (columns, lines)."""

    across: int
    down: int
    tile: tuple[int, int]
    charts: tuple[int, int]
    """The room for all charts: as wide as the window if they lie below the tiles."""


class Screen:
    """Redraws in place, and leaves the terminal as it found it."""

    def __init__(self, experiment: Experiment, transient: bool = False) -> None:
        self._scenario, self._console = experiment.scenario, console(stderr=True)
        self._live = Live(console=self._console, auto_refresh=False, transient=transient)
        coloured = not self._console.no_color and self._console.color_system is not None
        self._can = Abilities(not self._console.options.ascii_only, coloured)
        self._tiles: dict[int, Tile] = {}
        self.u_matrix = False
        """Show maps by their U-matrix instead of their net."""

    def __enter__(self) -> Self:
        self._live.start()
        return self

    def __exit__(self, *_: Any) -> None:
        self._live.stop()

    def show(self, snapshots: Sequence[Snapshot], footer: Footer, spare: int = 0) -> None:
        """Draw a frame. In a tall window it leaves so many lines to spare."""
        width, height = self._console.size
        height = max(height - spare, min(height, 24))
        ending = self._footer(footer, width)
        # One line stays free for the cursor, or the heading would scroll away at the end.
        body = self._body(snapshots, width, height - len(ending) - 2) if snapshots else []
        lines = [self._heading(snapshots, width), *body, *ending]
        segments = [part for line in lines for part in (*line, Segment.line())]
        self._live.update(Segments(segments), refresh=True)

    def _heading(self, snapshots: Sequence[Snapshot], width: int) -> Line:
        place = ""
        if snapshots:
            run = max((snapshot.run for snapshot in snapshots), key=lambda run: run.number)
            place = f"  on {run.distribution_label}"
            place += f", repeat {run.repeat}" * (self._scenario.repeats > 1)
        room = max(width // 2, width - len(place))
        title = text(room, self._can, (self._scenario.title or "somsim", "bold"))[1]
        return text(width, self._can, (title.text, "bold"), (place, ""))

    def _body(self, snapshots: Sequence[Snapshot], width: int, height: int) -> Patch:
        for slot, snapshot in enumerate(snapshots):
            if slot not in self._tiles or not self._tiles[slot].suits(snapshot):
                self._tiles[slot] = Tile(snapshot, MODEL_COLOURS[slot])
        views = [(slot, self.u_matrix) for slot in range(len(snapshots))]
        dim = snapshots[0].subject.net.dim
        if len(snapshots) == 1 and dim > 2 and has_u_matrix(snapshots[0]):
            views = [(0, False), (0, True)]
        latest = max(snapshots, key=lambda snapshot: snapshot.run.number).run.distribution_label
        rivals = [
            (snapshot, self._tiles[slot].colour)
            for slot, snapshot in enumerate(snapshots)
            if snapshot.run.distribution_label == latest
        ]
        columns = self._curves([snapshot for snapshot, _ in rivals])
        if (plan := arranged(len(views), bool(columns), width, height)) is None:
            return []
        tiles = []
        for slot, u_matrix in views[: plan.across * plan.down]:
            snapshot = snapshots[slot]
            title, place = snapshot.run.model_label, snapshot.run.distribution_label
            if place != latest:
                title += f" on {place}"
            tiles.append(self._tiles[slot].draw(snapshot, title, plan.tile, u_matrix, self._can))
        tiles += [blank(*plan.tile)] * (plan.across * plan.down - len(tiles))
        rows = (beside(*tiles[n : n + plan.across]) for n in range(0, len(tiles), plan.across))
        patch = [line for row in rows for line in row]
        room, lines = plan.charts
        if room == width:
            columns = columns[: max(1, room // 44)]
            size = (room // len(columns), lines)
            return patch + beside(*(chart(rivals, c, size, self._can) for c in columns))
        if room:
            columns = columns[: max(1, lines // 9)]
            size = (room, min(lines // len(columns), room // 2))
            charts = [line for c in columns for line in chart(rivals, c, size, self._can)]
            return beside(patch, charts + blank(room, lines - len(charts)))
        return patch

    def _curves(self, snapshots: Sequence[Snapshot]) -> list[str]:
        if not self._scenario.history.points:
            return []
        growing = any(len({point["units"] for point in s.history}) > 1 for s in snapshots)
        return [*metric_columns(self._scenario.history.metrics), *["units"] * growing]

    def _footer(self, footer: Footer, width: int) -> Patch:
        facts = "  ".join([f" {footer.fraction:4.0%}", *footer.facts])
        length = max(0, min(width - 56, width - len(facts)))
        done = round(footer.fraction * length)
        full, empty = "━─" if self._can.unicode else "#-"
        bar = [(full * done, "green"), (empty * (length - done), "dim")]
        progress = text(width, self._can, *bar, (facts, ""))
        keys = []
        for key, does in footer.keys:
            keys += [(key, "bold"), (f" {does}  ", "dim")]
        return [progress, text(width, self._can, *keys)] if keys else [progress]


def arranged(count: int, charts: bool, width: int, height: int) -> Plan | None:
    """Return the plan with the largest pictures. A small window loses charts, then tiles."""
    below, aside = max(_LEAST_CHART[1], height // 4), max(_LEAST_CHART[0], 3 * width // 10)
    # A few models get room for their rate and width.
    least_columns = _LEAST_TILE[0] + (5 if count <= 4 else 0)
    best, largest = None, 0.0
    for chart_width, chart_height in [(0, below), (aside, 0)] if charts else [(0, 0)]:
        for across in range(1, count + 1):
            down = math.ceil(count / across)
            columns, lines = (width - chart_width) // across, (height - chart_height) // down
            side = min(columns - 2, 2 * (lines - CAPTION_LINES))
            if columns < least_columns or lines < _LEAST_TILE[1] or side <= largest:
                continue
            largest, lines = side, min(lines, math.ceil(columns / 2) + CAPTION_LINES - 1)
            if chart_width:
                columns = min(columns, max(side + 6, 30))
                room = (width - across * columns, down * lines)
            else:
                room = (width * charts, min(height - down * lines, 2 * below))
            best = Plan(across, down, (columns, lines), room)
    if best is None and (charts or count > 1):
        return arranged(count - (not charts), False, width, height)
    return best
