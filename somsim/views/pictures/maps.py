"""Pictures of the map itself: a cell for each unit, coloured by something about it."""

from collections.abc import Sequence

import numpy as np

from somsim.arrays import Array
from somsim.errors import Undefined
from somsim.plugin import Trial
from somsim.signals.rows import Rows
from somsim.signals.table import Table
from somsim.views.axis import Axis
from somsim.views.colours import CLASSES, FAINT, INK, TINTS, Ramp, class_colour, readable_on
from somsim.views.panel import FONT, LETTER, SIDE, Cells, Lines, Mark, Panel, Words
from somsim.views.pictures.net import MOST_EDGES
from somsim.views.pictures.picture import Columns, Picture, by_unit
from somsim.views.plane import column_numbers
from somsim.views.subject import Subject

MOST_PLANES = 36
MOST_NAMES = 300
_LARGEST_CELL = 46.0
# Where else in its cell a name may stand, if the centre is taken.
_STAGGER = np.array([(0, 0.3), (0, -0.3)])


def u_matrix_picture(subject: Subject) -> Picture:
    if len(subject.net.edges) == 0:
        raise Undefined("the network has no edges, and so no U-matrix")
    values = subject.net.u_matrix()
    panel = _panel(subject, "U-matrix", values, Ramp.over(values, "depth"))
    return _picture(subject, [panel], {"u_matrix": values})


def planes_picture(
    subject: Subject, columns: Sequence[str | int] | None = None, planes: int = MOST_PLANES
) -> Picture:
    net, notes = subject.net, []
    names, weights = net.column_names, net.weights
    wanted = shown = list(range(len(names))) if columns is None else column_numbers(net, columns)
    if columns is None and len(wanted) > planes:
        shown = sorted(np.argsort(-net.scaled_weights.var(axis=0), kind="stable")[:planes])
        notes = [f"These are the {planes} of {len(names):,} columns that vary most over the map."]
    side = SIDE if len(shown) <= 2 else 0.6 * SIDE
    panels = [
        _panel(subject, names[j], weights[:, j], Ramp.over(weights[:, j], "level"), side)
        for j in shown
    ]
    return _picture(subject, panels, {names[j]: weights[:, j] for j in wanted}, notes)


def hits_picture(subject: Subject, counted: int | None = None) -> Picture:
    """With `counted`, hits that are not stored are counted on at most so many rows."""
    hits, notes = _hits(subject, counted)
    ramp = Ramp.over(np.append(hits, (0, 1)), "count")
    panel = _panel(subject, "Hits", np.where(hits > 0, hits, np.nan), ramp)
    won = np.flatnonzero(hits)
    texts = [f"{hit:.0f}" if hit >= 10 else f"{hit:.2g}" for hit in hits[won]]
    room = 1.7 * subject.sheet.reach * panel.size[0] / panel.x.span
    size = min(FONT, 0.75 * room, room / LETTER / max(map(len, texts), default=1))
    if size >= 5.5:
        colours = [readable_on(ramp.table[level]) for level in ramp.levels(hits[won])]
        panel.marks.append(Words(subject.sheet.positions[won], texts, colours, size))
    return _picture(subject, [panel], {"hits": hits}, notes)


def labels_picture(subject: Subject) -> Picture:
    net = subject.net
    if isinstance(subject.data, Table) and subject.data.labels is not None:
        net = net.calibrated(subject.data)
    if net.labels is None:
        raise Undefined("the network has no labels. Train or plot it with a `label` column.")
    # A class keeps the colour of its dots in the net's picture, even if it wins no unit.
    sampled = subject.sample().labels
    names = sorted({*net.labels.tolist(), *([] if sampled is None else sampled)} - {""})
    places = {name: place for place, name in enumerate(names)}
    groups = np.array([places.get(label, -1) for label in net.labels.tolist()])
    panel, notes = _groups(subject, "Labels", groups, names, len(names) > len(CLASSES))
    return _picture(subject, [panel], {"label": net.labels}, notes)


def clusters_picture(subject: Subject, clusters: int | None = None) -> Picture:
    groups = subject.net.clusters(clusters)
    names = [str(number) for number in range(groups.max() + 1)]
    panel, notes = _groups(subject, "Clusters", groups, names, written=True)
    return _picture(subject, [panel], {"cluster": groups}, notes)


def _picture(
    subject: Subject, panels: list[Panel], columns: Columns, notes: Sequence[str] = ()
) -> Picture:
    sheet = subject.sheet
    return Picture(panels, by_unit(sheet.positions, columns), [*filter(None, [sheet.note, *notes])])


def _panel(subject: Subject, title: str, values: Array, ramp: Ramp, side: float = SIDE) -> Panel:
    sheet, edges = subject.sheet, subject.net.edges
    low, high = sheet.extent
    spans = high - low
    # A flat map may be wider, so that its cells stay large enough.
    scale = min(side / spans[1], 1.4 * side / spans[0], side / spans.prod() ** 0.5, _LARGEST_CELL)
    marks: list[Mark] = [Cells(sheet, values, ramp)]
    if not sheet.tiled and len(edges) <= MOST_EDGES // 20:
        marks.insert(0, Lines(sheet.positions[edges], FAINT, min(1.0, scale / 12)))
    x, y = Axis(low[0], high[0]), Axis(low[1], high[1])
    size = (spans[0] * scale, spans[1] * scale)
    return Panel(title, marks, x, y, size, framed=False, true_shape=True, key=ramp)


def _hits(subject: Subject, counted: int | None) -> tuple[Array, list[str]]:
    net, table = subject.net, subject.table
    notes: list[str] = []
    if "hits" in net.arrays and not isinstance(subject.data, Table):
        return net.arrays["hits"], notes
    if subject.data is None:
        raise Undefined("the network holds no hits. Give the data to count.")
    if table is not None and (counted is None or len(table.values) <= counted):
        rows = net.rows(table)
    else:
        sample = subject.sample(counted or 10**8)
        rows = Rows(sample.signals, sample.row_weights)
        if rows.count < sample.total:
            notes = [f"Hits are counted on a sample of {rows.count:,} of {sample.total:,} rows."]
    return Trial(net, rows).hits, notes


def _groups(
    subject: Subject, title: str, groups: Array, names: list[str], written: bool
) -> tuple[Panel, list[str]]:
    """Colour the units by group (-1 for none), with borders, and name the groups."""
    sheet, edges = subject.sheet, subject.net.edges
    palette = TINTS if written else CLASSES
    colours = np.where(groups < 0, np.nan, groups % len(palette))
    ramp = Ramp(palette, -0.5, len(palette) - 0.5)
    panel = _panel(subject, title, colours, ramp, SIDE * (2 if len(names) > 30 else 1))
    panel.key = None
    scale = panel.size[0] / panel.x.span
    a, b = groups[edges.T]
    parted = edges[(a != b) & (a >= 0) & (b >= 0)]
    if sheet.tiled and len(parted) <= MOST_EDGES:
        panel.marks.append(Lines(sheet.borders(parted), INK, float(np.clip(scale / 10, 0.4, 1.3))))
    if not written:
        panel.legend = {name: class_colour(number) for number, name in enumerate(names)}
        return panel, []
    words = _names(sheet.positions, groups, names, scale)
    panel.marks.append(words)
    present = len(np.unique(groups[groups >= 0]))
    note = f"There is room for {len(words.texts):,} of {present:,} names."
    return panel, [note] * (len(words.texts) < present)


def _names(positions: Array, groups: Array, names: list[str], scale: float) -> Words:
    """Write each name on its group's most central unit, the largest groups first, if it fits."""
    size = FONT + 1 if len(names) <= 30 else FONT - 1
    sizes = np.bincount(groups + 1, minlength=len(names) + 1)[1:]
    boxes, chosen = np.empty((0, 4)), []
    for group in np.argsort(-sizes, kind="stable")[: min(MOST_NAMES, np.count_nonzero(sizes))]:
        members = positions[groups == group]
        half = np.array([len(names[group]) * LETTER + 0.4, 1.3]) * size / scale / 2
        central = members[np.hypot(*(members - members.mean(axis=0)).T).argsort()[:6]]
        for place in np.vstack([central, central[:1] + _STAGGER]):
            if not (np.abs(boxes[:, :2] - place) < boxes[:, 2:] + half).all(axis=1).any():
                boxes = np.vstack([boxes, [*place, *half]])
                chosen.append(group)
                break
    backing = [TINTS[group % len(TINTS)] for group in chosen]
    return Words(boxes[:, :2], [names[g] for g in chosen], [INK] * len(chosen), size, backing)
