"""A run in mid-course: a .npz archive of plain arrays, one of which holds a JSON header."""

import io
import json
import time
from collections.abc import Callable

import numpy as np

from somsim.engine.training import Position, Training
from somsim.errors import SomsimError
from somsim.plugin.state import State

FORMAT = "somsim checkpoint"
VERSION = 1

PATIENCE = 20
"""What is saved by the clock waits this many times as long as its last saving took."""


def pack(training: Training) -> bytes | None:
    """Return a checkpoint, or None if the learner's state is more than arrays and JSON."""
    try:
        position, (arrays, values) = training.state()
        header = {"format": FORMAT, "version": VERSION, "position": position._asdict()}
        text = json.dumps(header | {"state": values, "history": training.history})
    except (SomsimError, TypeError):
        return None
    named = {f"state.{name}": array for name, array in arrays.items()}
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, header=np.frombuffer(text.encode(), np.uint8), **named)
    return file.getvalue()


def unpack(checkpoint: bytes, training: Training) -> None:
    """Take a new training to where a checkpoint was made."""
    with np.lib.npyio.NpzFile(io.BytesIO(checkpoint), allow_pickle=False) as archive:
        arrays = dict(archive)
    header = json.loads(arrays.pop("header").tobytes())
    if (header["format"], header["version"]) != (FORMAT, VERSION):
        raise ValueError("the checkpoint has another format")
    arrays = {name.removeprefix("state."): array for name, array in arrays.items()}
    training.restore(Position(**header["position"]), State(arrays, header["state"]))
    training.history[:] = header["history"]


class Checkpoints:
    """The checkpoint that a run starts from, and where its next ones go."""

    def __init__(
        self, latest: bytes | None, keep: Callable[[bytes], None], interval: float
    ) -> None:
        self.latest, self.keep, self._interval = latest, keep, interval
        self._due: float | None = None

    def offer(self, training: Training, stopping: bool) -> None:
        """Make a checkpoint if one is due."""
        began = time.monotonic()
        if self._due is None:  # nothing has been learnt yet
            self._due = began + self._interval
        elif stopping or began >= self._due:
            if checkpoint := pack(training):
                self.keep(checkpoint)
            ended = time.monotonic()
            self._due = ended + max(self._interval, PATIENCE * (ended - began))
