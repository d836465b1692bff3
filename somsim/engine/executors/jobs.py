"""Several runs at once: on threads, or where Python's lock would undo that, in processes."""

import os
import statistics
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from somsim.engine.executors.helper import Helper
from somsim.engine.loop import Stopped
from somsim.engine.outcome import Run
from somsim.kernels.threads import thread_count

# A run that takes less spends most of it in Python, where threads only hinder each other.
SHORT_SECONDS = 0.03
# Threads that use less of their cores are waiting for the lock, as with a model in numpy.
BUSY_SHARE = 0.75
# A process needs about a second to start, and some 200 MB.
WORK_FOR_A_HELPER_SECONDS = 2.0
MOST_HELPERS = 15

Work = Callable[[Run, Helper | None], bool]
"""Carries out a run, with the helper if there is one, and tells whether it trained here."""


class _Timing(NamedTuple):
    """Taken as a run ends in this process."""

    cost: float
    """The processor time of its thread."""
    busy: float
    """That of the process so far, without the system's, which fighting for the lock runs up."""
    time: float


class Jobs:
    """Works through runs on this thread and `count - 1` others."""

    def __init__(self, work: Work, count: int, stop: threading.Event, helpers: bool) -> None:
        self._work, self._count, self._stop = work, count, stop
        # More jobs than cores would seem idle for ever.
        self._cores = min(count, thread_count())
        self._most_helpers = min(self._cores - 1, MOST_HELPERS) if helpers else 0
        self._helpers: dict[int, Helper] = {}
        self._waiting: deque[Run] = deque()
        self._latest: deque[_Timing] = deque(maxlen=9)
        self._resting_until = 0.0
        self._over = threading.Event()
        self._raised: list[BaseException] = []

    def do(self, runs: list[Run]) -> None:
        """Carry out the runs. An exception stops all jobs, and is raised."""
        self._waiting.extend(runs)
        # Daemons, so that a second Ctrl-C ends the program at once.
        others = [
            threading.Thread(target=self._job, args=[number], name="somsim-run", daemon=True)
            for number in range(1, min(self._count, len(runs)))
        ]
        for thread in others:
            thread.start()
        self._job(0)
        self._over.set()
        if not any(isinstance(error, KeyboardInterrupt) for error in self._raised):
            for thread in others:
                self._join(thread)
        if self._raised:
            raise min(self._raised, key=lambda error: isinstance(error, Stopped))

    def _join(self, thread: threading.Thread) -> None:
        while thread.is_alive():
            # A helper does not hear the stop, and its slice may be long.
            for helper in list(self._helpers.values()) if self._stop.is_set() else ():
                helper.kill()
            thread.join(0.1)

    def _job(self, number: int) -> None:
        helper = None
        try:
            while self._waiting:
                if self._stop.is_set():
                    raise Stopped
                if number and not helper and self._worth_a_helper(number):
                    helper = self._helpers[number] = Helper()
                rest = self._resting_until - time.monotonic()
                if number and rest > 0 and not (helper and helper.usable):
                    self._over.wait(rest)
                else:
                    self._next(helper)
        except BaseException as error:
            self._raised.append(error)
            self._stop.set()
        finally:
            if helper:
                helper.close()

    def _next(self, helper: Helper | None) -> None:
        try:
            run = self._waiting.popleft()
        except IndexError:
            return
        began = time.thread_time()
        if self._work(run, helper):
            cost = time.thread_time() - began
            self._latest.append(_Timing(cost, os.times().user, time.perf_counter()))
            if cost < SHORT_SECONDS:
                self._resting_until = time.monotonic() + 2 * SHORT_SECONDS

    def _worth_a_helper(self, number: int) -> bool:
        """Tell whether the threads leave cores idle, and enough work remains to start a process."""
        latest = self._latest.copy()
        if number > self._most_helpers or len(latest) < 3:
            return False
        first, last = latest[0], latest[-1]
        idle = last.busy - first.busy < BUSY_SHARE * self._cores * (last.time - first.time)
        share = statistics.median(t.cost for t in latest) * len(self._waiting) / (number + 1)
        return idle and share > WORK_FOR_A_HELPER_SECONDS
