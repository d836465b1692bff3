"""Holding numpy's linear algebra to one thread.

Its last bits depend on its number of threads, which a Dask worker sets otherwise, and those
threads would come on top of the ones that the runs share.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy  # noqa: F401 (the controller finds only the libraries that are loaded)
from threadpoolctl import ThreadpoolController

_controller = cache(lambda: ThreadpoolController().select(user_api="blas"))
_lock = threading.Lock()
_limits: list[Any] = []


@contextmanager
def serial_blas() -> Iterator[None]:
    """The setting is the whole process's, so the last thread to leave puts it back."""
    with _lock:
        _limits.append(None if _limits else _controller().limit(limits=1))
    try:
        yield
    finally:
        with _lock:
            if limit := _limits.pop():
                limit.restore_original_limits()
