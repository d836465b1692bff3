"""The event loop: train to the next event, tell the listeners, and go on."""

import threading
import time
from collections.abc import Sequence

from somsim.engine.checkpoint import Checkpoints
from somsim.engine.history import Recorder
from somsim.engine.outcome import Run
from somsim.engine.training import Training
from somsim.plugin import Listener

# A kernel cannot be interrupted, so chunks are sized to take about this long.
CHUNK_SECONDS = 0.05


class Stopped(BaseException):
    """The run was told to stop before its end."""


def train(
    run: Run,
    training: Training,
    recorder: Recorder | None,
    listeners: Sequence[Listener],
    stop: threading.Event,
    checkpoints: Checkpoints | None = None,
) -> None:
    """Take a training to its end, or raise `Stopped` between two chunks."""
    stride = 256
    while True:
        if recorder and (training.finished or training.step >= recorder.due):
            recorder.record()
        for listener in listeners:
            listener.progressed(run, training)
        if training.finished:
            return
        stopping = stop.is_set()
        if checkpoints:
            checkpoints.offer(training, stopping)
        if stopping:
            raise Stopped
        events = [stride, recorder and recorder.due - training.step]
        events += [listener.stride(run, training) for listener in listeners]
        began, before = time.perf_counter(), training.step
        training.advance(min(steps for steps in events if steps))
        pace = (training.step - before) / max(time.perf_counter() - began, 1e-9)
        stride = max(1, int(pace * CHUNK_SECONDS))
