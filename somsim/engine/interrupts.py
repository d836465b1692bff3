"""Ctrl-C and SIGTERM as requests to stop. Raised in a kernel, they would be a SystemError."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from somsim.engine.loop import Stopped

_USUAL: dict[int, Any] = {
    signal.SIGINT: signal.default_int_handler,
    signal.SIGTERM: signal.SIG_DFL,
}


class Terminated(SystemExit):
    """SIGTERM stopped the runs. Uncaught, it ends the program with the shell's usual status."""


@contextmanager
def stoppable(saving: bool = False) -> Iterator[threading.Event]:
    """Yield a flag that Ctrl-C sets, and raise KeyboardInterrupt once the work has heeded it.

    With `saving`, SIGTERM waits for the work too. A second signal does not wait, and a program
    that has its own handler keeps it.
    """
    stop = threading.Event()
    heard: list[int] = []
    ours = [
        number
        for number in (_USUAL if saving else [signal.SIGINT])
        if threading.current_thread() is threading.main_thread()
        and signal.getsignal(number) is _USUAL[number]
    ]

    def give_back() -> None:
        for number in ours:
            signal.signal(number, _USUAL[number])

    def request(number: int, _: Any) -> None:
        heard.append(number)
        stop.set()
        give_back()

    for number in ours:
        signal.signal(number, request)
    try:
        yield stop
    except Stopped:
        stop.set()
    finally:
        give_back()
    if stop.is_set():
        raise Terminated(128 + signal.SIGTERM) if signal.SIGTERM in heard else KeyboardInterrupt
