"""Training as an animated GIF."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from somsim.engine.experiment import Experiment
from somsim.errors import SomsimError
from somsim.files import whole
from somsim.views.lockstep import Lockstep, Snapshot
from somsim.views.painters import paper
from somsim.views.panel import Panel
from somsim.views.pictures.net import Viewport
from somsim.views.pictures.picture import Picture, checked_suffix
from somsim.views.selection import chosen_runs

MOST_RUNS, MOST_FRAMES, MOST_BYTES = 12, 600, 2e9
_DOTS = 1500
_MILLISECONDS, _LAST_MILLISECONDS = 100, 2000


def animate(
    experiment: Experiment,
    path: Path,
    frames: int = 60,
    model: str | None = None,
    distribution: str | None = None,
    repeat: int = 0,
) -> None:
    """Train one repeat of each pairing anew, and film them side by side."""
    checked_suffix(path, [".gif"])
    if not 2 <= frames <= MOST_FRAMES:
        raise SomsimError(f"frames: must be from 2 to {MOST_FRAMES}, not {frames}")
    runs = chosen_runs(experiment.runs, model, distribution, repeat)
    if len(runs) > MOST_RUNS:
        raise SomsimError(
            f"an animation shows at most {MOST_RUNS} pairings, not {len(runs):,}. "
            "Choose a model or a distribution."
        )
    lockstep = Lockstep(experiment, runs)
    film = [lockstep.snapshots]
    while not lockstep.finished:
        lockstep.advance(1 / (frames - 1))
        film.append(lockstep.snapshots)
        size = sum(snapshot.subject.net.scaled_weights.nbytes for snapshot in film[-1])
        if size * max(frames, len(film)) > MOST_BYTES:
            raise SomsimError(f"the networks of {frames} frames would pass 2 GB. Ask for fewer.")
    for error in lockstep.errors.values():
        raise error
    # A growing network may take longer than it foresaw, and so have more frames.
    film = [film[n] for n in np.unique(np.linspace(0, len(film) - 1, frames).round().astype(int))]
    first, *rest = _images(film)
    times = [_MILLISECONDS] * len(rest) + [_LAST_MILLISECONDS]
    with whole(path) as file:
        first.save(file, "gif", save_all=True, append_images=rest, duration=times, loop=0)


def _images(film: list[list[Snapshot]]) -> Iterator[Image.Image]:
    """Paint the axes once, and on a copy of them each frame's marks."""
    last = film[-1]
    viewports = [_viewport([frame[n] for frame in film]) for n in range(len(last))]
    rows = len({snapshot.run.distribution_label for snapshot in last})

    def panels(frame: list[Snapshot]) -> Iterator[Panel]:
        for (run, subject, *_), viewport in zip(frame, viewports, strict=True):
            name = run.model_label + f" on {run.distribution_label}" * (rows > 1)
            panel, _ = viewport.panel(subject.net, subject.sample(_DOTS))
            yield replace(panel, title=f"{name}, {subject.net.signals:,} signals")

    empty = [replace(panel, marks=[]) for panel in panels(last)]
    picture = Picture(empty, [], across=len(last) // rows if 1 < rows < len(last) else 0)
    canvas = FigureCanvasAgg(Figure(dpi=110 if len(last) <= 4 else 80, facecolor="white"))
    axes = np.ravel(picture.draw(paper.lay_out(picture, canvas.figure)))
    for ax in axes:
        ax.set_title("")
    canvas.draw()
    background = canvas.copy_from_bbox(canvas.figure.bbox)
    for frame in film:
        canvas.restore_region(background)
        for panel, ax in zip(panels(frame), axes, strict=True):
            ax.draw_artist(paper.entitle(panel, ax))
            for artist in paper.add_marks(panel.marks, ax):
                ax.draw_artist(artist)
                artist.remove()
        pixels = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        yield pixels.quantize(64, Image.Quantize.FASTOCTREE)


def _viewport(snapshots: list[Snapshot]) -> Viewport:
    """Return one view that holds a run from its start to its end."""
    last = snapshots[-1].subject
    viewport = Viewport.of(last.net, last.sample(_DOTS).signals)
    for snapshot in snapshots:
        viewport = viewport.holding(snapshot.subject.net, snapshot.subject.sample(_DOTS).signals)
    return viewport
