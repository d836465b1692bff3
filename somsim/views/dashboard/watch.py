"""--watch: the first repeat of each distribution, at a pace for the eye."""

import threading
import time
from itertools import groupby

from somsim.engine.experiment import Experiment
from somsim.engine.interrupts import stoppable
from somsim.engine.outcome import Run
from somsim.views.dashboard.keys import Reader, keyboard
from somsim.views.dashboard.screen import MOST_MODELS, Footer, Screen
from somsim.views.dashboard.tiles import has_u_matrix
from somsim.views.lockstep import Lockstep

SCENE_SECONDS, HOLD_SECONDS = 12.0, 2.0
MOST_SCENES = 12
_FRAME_SECONDS = 1 / 15
_LONGEST_FRAME_SECONDS = 0.2
_SLOWEST, _FASTEST = 1 / 256, 32


def watch(experiment: Experiment) -> None:
    """Show the models side by side, on one distribution after the other."""
    scenes = []
    first_repeat = (run for run in experiment.runs if run.repeat == 0)
    for _, group in groupby(first_repeat, lambda run: run.distribution_label):
        runs = list(group)
        scenes += [runs[n : n + MOST_MODELS] for n in range(0, len(runs), MOST_MODELS)]
    with stoppable(saving=True) as stop, keyboard() as keys, Screen(experiment, True) as screen:
        player = _Player(experiment, screen, keys, stop)
        for runs in scenes[:MOST_SCENES]:
            if not player.play(runs):
                break


class _Player:
    def __init__(
        self, experiment: Experiment, screen: Screen, keys: Reader, stop: threading.Event
    ) -> None:
        self._experiment, self._screen, self._keys, self._stop = experiment, screen, keys, stop
        self._speed, self._paused = 1.0, False

    def _begin(self, runs: list[Run]) -> None:
        curves = bool(self._experiment.scenario.history.points)
        self._lockstep = Lockstep(self._experiment, runs, curves)
        self._held = 0.0
        self._affordable = _FRAME_SECONDS / SCENE_SECONDS

    def play(self, runs: list[Run]) -> bool:
        """Play one scene. Return whether the viewer wants the next."""
        self._begin(runs)
        before = time.monotonic()
        while self._held < HOLD_SECONDS and not self._stop.is_set():
            self._show()
            next_frame = before + _FRAME_SECONDS * (4 if self._paused else 1)
            for key in self._keys(max(0, next_frame - time.monotonic())):
                if key in ("q", "n"):
                    return key == "n"
                self._obey(key, runs)
            now = time.monotonic()
            seconds, before = min(now - before, _LONGEST_FRAME_SECONDS), now
            if not self._paused:
                self._held += seconds * max(1, self._speed) * self._lockstep.finished
                self._advance(seconds * self._speed / SCENE_SECONDS)
        return not self._stop.is_set()

    def _obey(self, key: str, runs: list[Run]) -> None:
        if key in (" ", "p"):
            self._paused = not self._paused
        elif key in ("s", ".", "right"):
            self._paused = True
            frame = _FRAME_SECONDS * self._speed / SCENE_SECONDS
            self._lockstep.advance(max(min(frame, self._affordable), self._lockstep.least_step()))
        elif key in ("+", "=", "up"):
            self._speed = min(2 * self._speed, _FASTEST)
        elif key in ("-", "_", "down"):
            self._speed = max(self._speed / 2, _SLOWEST)
        elif key == "u":
            self._screen.u_matrix = not self._screen.u_matrix
        elif key == "r":
            self._begin(runs)

    def _advance(self, share: float) -> None:
        """Where training is slower than the pace, do less a frame, so that keys stay quick."""
        share, began = min(share, self._affordable), time.monotonic()
        self._lockstep.advance(share)
        spent = max(time.monotonic() - began, 1e-6)
        self._affordable = max(share * _LONGEST_FRAME_SECONDS / spent, 1e-7)

    def _show(self) -> None:
        lockstep, snapshots = self._lockstep, self._lockstep.snapshots
        speed = f"{self._speed:g}x" if self._speed >= 1 else f"1/{1 / self._speed:g}x"
        facts = [f"speed {speed}", *["paused"] * self._paused]
        facts += [f"{len(lockstep.errors)} failed"] * bool(lockstep.errors)
        keys = [("space", "pause"), ("s", "step"), ("+ -", "speed"), ("r", "again")]
        keys += [("u", "U-matrix")] * any(map(has_u_matrix, snapshots))
        keys += [("n", "next"), ("q", "to results")]
        fraction = 1.0 if lockstep.finished else min((s.fraction for s in snapshots), default=0.0)
        self._screen.show(snapshots, Footer(fraction, facts, keys))
