"""Running kernels, which release the GIL, on several threads."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from somsim.errors import SomsimError

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count(threads: int | None = None) -> int:
    """Return `threads`, or by default the number of cores that this process may use."""
    if threads is None and hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    if threads is None:
        return os.cpu_count() or 1
    if threads < 1:
        raise SomsimError(f"threads: must be at least 1, not {threads}")
    return int(threads)


class _Crew:
    """A thread and its helpers. Whoever would wait does the next open task instead."""

    def __init__(self, threads: int) -> None:
        self._pool = ThreadPoolExecutor(threads - 1, "somsim")
        self._open: deque[tuple[Future[Any], Callable[[Any], Any], Any]] = deque()

    def submit(self, work: Callable[[Item], Result], item: Item) -> Future[Result]:
        future: Future[Result] = Future()
        self._open.append((future, work, item))
        self._pool.submit(self._do_one)
        return future

    def result(self, future: Future[Result]) -> Result:
        while not future.done() and self._do_one():
            pass
        return future.result()

    def _do_one(self) -> bool:
        try:
            future, work, item = self._open.popleft()
        except IndexError:
            return False
        if future.set_running_or_notify_cancel():
            before, _here.crew = _here.crew, self
            try:
                future.set_result(work(item))
            except BaseException as error:
                future.set_exception(error)
                if not isinstance(error, Exception):
                    raise
            finally:
                _here.crew = before
        return True


class _Here(threading.local):
    """Each thread has its own crews, so that runs side by side never queue behind each other."""

    def __init__(self) -> None:
        self.crews: dict[tuple[int, int], _Crew] = {}
        self.crew: _Crew | None = None


_here = _Here()


def in_order(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Map `work` over `items` on threads, this one included, holding only a few results.

    If `work` calls this in turn, it shares the same threads.
    """
    if threads == 1:
        yield from map(work, items)
        return
    # Keyed by process, because a forked child inherits a pool but not its threads.
    key = threads, os.getpid()
    crew = _here.crew or _here.crews.get(key) or _here.crews.setdefault(key, _Crew(threads))
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(crew.submit(work, item))
            if len(pending) > 3 * threads:
                yield crew.result(pending.popleft())
        while pending:
            yield crew.result(pending.popleft())
    finally:
        for future in pending:
            future.cancel()


def one_ahead(items: Iterable[Item]) -> Iterator[Item]:
    """Yield the items, while a thread of its own already makes the next one."""
    remaining = ([item] for item in items)
    with ThreadPoolExecutor(1, "somsim-ahead") as pool:
        coming: Future[list[Item]] = pool.submit(next, remaining, [])
        while made := coming.result():
            coming = pool.submit(next, remaining, [])
            yield made.pop()
