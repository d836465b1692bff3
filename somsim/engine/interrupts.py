"""Ctrl-C as a request to stop. Raised inside a kernel, it would surface as SystemError."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from somsim.engine.loop import Stopped


@contextmanager
def stoppable() -> Iterator[threading.Event]:
    """Yield a flag that Ctrl-C sets, and raise KeyboardInterrupt once the work has heeded it.

    A second Ctrl-C does not wait. A program that has its own handler keeps it.
    """
    stop = threading.Event()

    def request(*_: Any) -> None:
        stop.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    ours = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )
    if ours:
        signal.signal(signal.SIGINT, request)
    try:
        yield stop
    except Stopped:
        raise KeyboardInterrupt from None
    finally:
        if ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)
    if stop.is_set():
        raise KeyboardInterrupt
