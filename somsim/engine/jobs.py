"""Several runs at once: on threads, or where Python's lock would undo that, in processes."""

import statistics
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack

from somsim.engine.helper import Helper
from somsim.engine.loop import Stopped
from somsim.engine.outcome import Run

# A run that takes less spends most of it in Python, where threads only hinder each other.
SHORT_SECONDS = 0.03
# A process needs about a second to start, and some 200 MB.
WORK_FOR_A_HELPER_SECONDS = 2.0
MOST_HELPERS = 15

Work = Callable[[Run, Helper | None], bool]
"""Carries out a run, with the helper if there is one, and tells whether it trained here."""


class Jobs:
    """Works through runs on this thread and `count - 1` others."""

    def __init__(self, work: Work, count: int, stop: threading.Event, helpers: bool) -> None:
        self._work, self._count, self._stop, self._helpers = work, count, stop, helpers
        self._waiting: deque[Run] = deque()
        self._costs: deque[float] = deque(maxlen=9)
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
                thread.join()
        if self._raised:
            raise min(self._raised, key=lambda error: isinstance(error, Stopped))

    def _job(self, number: int) -> None:
        try:
            with ExitStack() as stack:
                helper = None
                while self._waiting:
                    if self._stop.is_set():
                        raise Stopped
                    if number and not helper and self._worth_a_helper(number):
                        helper = stack.enter_context(Helper())
                    rest = self._resting_until - time.monotonic()
                    if number and rest > 0 and not (helper and helper.usable):
                        self._over.wait(rest)
                    else:
                        self._next(helper)
        except BaseException as error:
            self._raised.append(error)
            self._stop.set()

    def _next(self, helper: Helper | None) -> None:
        try:
            run = self._waiting.popleft()
        except IndexError:
            return
        began = time.thread_time()
        if self._work(run, helper):
            self._costs.append(cost := time.thread_time() - began)
            if cost < SHORT_SECONDS:
                self._resting_until = time.monotonic() + 2 * SHORT_SECONDS

    def _worth_a_helper(self, number: int) -> bool:
        if not self._helpers or number > MOST_HELPERS or len(self._costs) < 3:
            return False
        cost = statistics.median(self._costs.copy())
        share = cost * len(self._waiting) / (number + 1)
        return cost < SHORT_SECONDS * self._count and share > WORK_FOR_A_HELPER_SECONDS
