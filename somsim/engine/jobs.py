"""Several runs at once."""

import threading
from collections import deque
from collections.abc import Callable

from somsim.engine.loop import Stopped
from somsim.engine.outcome import Run


def in_parallel(
    work: Callable[[Run], None], runs: list[Run], jobs: int, stop: threading.Event
) -> None:
    """Do the work on this thread and `jobs - 1` others. An exception stops all, and is raised."""
    waiting = deque(runs)
    raised: list[BaseException] = []

    def job() -> None:
        while not stop.is_set():
            try:
                run = waiting.popleft()
            except IndexError:
                return
            work(run)
        raise Stopped

    def helper() -> None:
        try:
            job()
        except BaseException as error:
            raised.append(error)
            stop.set()

    # Daemons, so that a second Ctrl-C ends the program at once.
    helpers = [
        threading.Thread(target=helper, name="somsim-run", daemon=True)
        for _ in range(min(jobs, len(runs)) - 1)
    ]
    for thread in helpers:
        thread.start()
    helper()
    if not any(isinstance(error, KeyboardInterrupt) for error in raised):
        for thread in helpers:
            thread.join()
    if raised:
        raise min(raised, key=lambda error: isinstance(error, Stopped))
