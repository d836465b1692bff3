"""How far the runs of a scenario have come, and plain lines that say so."""

import threading
import time
from collections import deque
from collections.abc import Sequence

import numpy as np

from somsim.arrays import Array
from somsim.engine.outcome import Outcome, Run
from somsim.engine.training import Training
from somsim.kernels.jit import work_clock
from somsim.plugin import Listener
from somsim.views.terminal import say
from somsim.views.wording import abbreviated

_SETTLING_SECONDS, _RECENT_SECONDS = 0.3, 20.0


class Progress(Listener):
    follows_every_run = False

    def __init__(self) -> None:
        self.began = time.monotonic()
        self.runs = self.done = self.failed = 0
        self._active: dict[int, Array] = {}
        self._totals = np.zeros(3)
        """Over all runs: the fractions that are done, the signals, the seconds of training."""
        self._clock, self._clock_starts = 0.0, {threading.get_ident(): work_clock()}
        self._recent: deque[tuple[float, Array]] = deque()
        self._lock = threading.Lock()

    def planned(self, runs: Sequence[Run]) -> None:
        self.runs = len(runs)

    def progressed(self, run: Run, training: Training) -> None:
        self._reach(run, training.fraction, training.signals, training.seconds)

    def finished(self, outcome: Outcome) -> None:
        self._reach(outcome.run, 1.0, outcome.signals or 0, outcome.seconds or 0)
        with self._lock:
            del self._active[outcome.run.number]
            self.done += 1
            self.failed += outcome.error is not None

    def _reach(self, run: Run, *figures: float) -> None:
        with self._lock:
            # Time spent compiling says nothing about the time that is left.
            now = work_clock()
            start = self._clock_starts.setdefault(threading.get_ident(), now - self._clock)
            self._clock = max(self._clock, now - start)
            before, self._active[run.number] = self._active.get(run.number, 0), np.array(figures)
            self._totals = self._totals + self._active[run.number] - before

    @property
    def fraction(self) -> float:
        return 1.0 if self.done == self.runs > 0 else min(self._totals[0] / max(self.runs, 1), 0.99)

    def described(self) -> list[str]:
        """Return the runs that are done, a run's speed of late, and the time that is left."""
        now, totals, recent = self._clock, self._totals, self._recent
        if not recent or now > recent[-1][0]:
            recent.append((now, totals))
        while len(recent) > 2 and now - recent[1][0] > _RECENT_SECONDS:
            recent.popleft()
        ended, settled = self.done == self.runs, now > _SETTLING_SECONDS
        since, before = (0.0, 0) if ended or len(recent) < 2 else recent[0]
        work, signals, seconds = totals - before
        parts = [f"{self.done:,} of {self.runs:,} runs"] * (self.runs > 1)
        parts += [f"{self.failed:,} failed"] * bool(self.failed)
        if min(signals, seconds) > 0 and (ended or settled):
            parts.append(f"{abbreviated(signals / seconds)} signals/s")
        if ended:
            spent = time.monotonic() - self.began
            parts.append(f"done in {_duration(spent) if spent > 9.9 else f'{spent:.2g} s'}")
        elif work > 0 and settled:
            parts.append(f"{_duration((self.runs - totals[0]) * (now - since) / work)} left")
        return parts


class PlainLines(Progress):
    """For a log or a pipe: a line now and then, the rarer the longer it takes, and a last one."""

    def __init__(self) -> None:
        super().__init__()
        self._next = self.began + 2

    def progressed(self, run: Run, training: Training) -> None:
        super().progressed(run, training)
        self._tell(run)

    def finished(self, outcome: Outcome) -> None:
        super().finished(outcome)
        self._tell(outcome.run)

    def _tell(self, run: Run) -> None:
        with self._lock:
            now, ended = time.monotonic(), self.done == self.runs
            if now >= self._next or (ended and self._next < float("inf")):
                self._next = float("inf") if ended else now + min(2 + (now - self.began) / 5, 60)
                parts = [f"{self.fraction:4.0%}", *self.described(), *[str(run)] * (not ended)]
                say("  ".join(parts), stderr=True)


def _duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
