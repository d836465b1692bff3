"""A second Python process that takes runs off this one.

multiprocessing would import the user's script again, and forking would hang the table reader.
"""

import os
import pickle
import subprocess
import sys
from contextlib import suppress
from typing import Any

from somsim.engine.executors.remote import Answer, Parcel, Task, advance
from somsim.errors import Halt


class Helper:
    """It lives as long as its input is open, so it never outlasts its parent by more than a run."""

    def __init__(self) -> None:
        self.usable = True
        self._holds: Parcel | None = None
        self._process: Any = None

    def kill(self) -> None:
        """End the process, from any thread. A slice that it was working on is lost."""
        self.usable = False
        if self._process:
            self._process.kill()

    def close(self) -> None:
        if self._process:
            with suppress(OSError), self._process:
                self.kill()

    def advance(self, parcel: Parcel, task: Task) -> Answer:
        """Return what `advance` does, or an empty answer if the helper cannot do that."""
        try:
            self._process = self._process or _start()
            pickle.dump((None if parcel is self._holds else parcel, task), self._process.stdin)
            self._process.stdin.flush()
            self._holds = parcel
            answer = pickle.load(self._process.stdout)
        except Exception:
            self.usable, answer = False, Answer()
        if isinstance(answer, Halt):
            raise answer
        return answer


def _start() -> subprocess.Popen[bytes]:
    environment = {"PYTHONPATH": os.pathsep.join(sys.path), "POLARS_MAX_THREADS": "1"}
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | environment,
        start_new_session=True,  # Ctrl-C is for the parent to hear
    )


def _serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a plugin prints must not get among the answers
    parcel: Any = None
    # Whatever goes wrong, the parent does the run itself and reports it.
    with suppress(Exception):
        while True:
            new, task = pickle.load(sys.stdin.buffer)
            parcel = new or parcel
            try:
                answer: Any = advance(parcel, task)
            except Halt as error:
                answer = error
            answers.write(pickle.dumps(answer))
            answers.flush()


if __name__ == "__main__":
    _serve()
