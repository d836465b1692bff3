"""Times somsim beside its peers, and words the result as a row of a table.

A group of cases is a file `bench_NAME.py` in this folder. Its docstring introduces its table,
and its function `cases()` yields each `Case`.
"""

import ctypes
import math
import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

TURNS = 4
SQUARE = np.ones((1536, 1536), np.float32)
HEADINGS = [
    "Case",
    "somsim",
    "Best peer or yardstick",
    "Ratio",
    "Target",
    "Quality (peer)",
    "Memory, MB (peer)",
    "Share of peak GFLOP/s",
]


@dataclass
class Case:
    name: str
    ours: Callable[[], Any]
    """Does the work through the public API, and returns what `quality` takes."""
    peers: dict[str, Callable[[], Any]] = field(default_factory=dict)
    """The same for each peer, at its best. One that raises ImportError is listed as missing."""
    target: float | None = None
    """The least ratio of the best peer's time to ours that the project aims for."""
    limit: float | None = None
    """Set where the peer is only a yardstick: the most of its time that this may cost."""
    quality: Callable[[Any], float] | None = None
    """An error of the result, so lower is better. It is not timed."""
    operations: float | None = None
    """The floating-point operations that brute force would take."""
    per: tuple[str, int] | None = None
    """Report the time for each of so many, such as ("signal", 100_000)."""
    peer_counts: dict[str, int] = field(default_factory=dict)
    """With `per`: how many a peer did, where it is too slow to do as many as somsim."""


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    quality: float


class Outcome(NamedTuple):
    case: Case
    ours: Timing
    peers: dict[str, Timing]
    peak: float
    """The most operations a second of numpy's float32 matrix product, between the turns."""

    @property
    def best_peer(self):
        return min(self.peers, key=lambda name: self.peers[name].seconds, default=None)

    @property
    def ratio(self):
        return self.peers[self.best_peer].seconds / self.ours.seconds if self.peers else math.nan

    @property
    def standing(self):
        if self.case.limit:
            return f"costs {1 / self.ratio:.2f}x"
        return f"{self.ratio:.{1 if self.ratio > 2 else 2}f}x"


def perform(case, patience):
    """Time a case. Return its outcome, and the peers that are not installed."""
    count = case.per[1] if case.per else 1
    works, results, missing = {None: case.ours} | case.peers, {}, []
    for name, work in works.items():
        try:
            results[name] = work()  # also the warm-up
        except ImportError:
            missing.append(name)
    turns, products = {name: [] for name in results}, [math.inf]
    # They take turns, so that a slow spell of the machine does not fall on one of them alone.
    for _ in range(TURNS):
        if case.operations:
            products.append(_turn(lambda: SQUARE @ SQUARE, patience / TURNS)[0])
        for name, earlier in turns.items():
            if sum(seconds for seconds, _ in earlier) < 4 * patience:
                earlier.append(_turn(works[name], patience / TURNS))
    timings = {
        name: Timing(
            min(taken)[0] / case.peer_counts.get(name, count),
            max(megabytes for _, megabytes in taken),
            case.quality(results[name]) if case.quality else math.nan,
        )
        for name, taken in turns.items()
    }
    return Outcome(case, timings.pop(None), timings, 2 * len(SQUARE) ** 3 / min(products)), missing


def _turn(work, patience):
    """Return the best time of the calls that fit, and the memory that they took."""
    time.sleep(0.15)  # the threads of BLAS and OpenMP spin for a while after their last job
    before, times = _forget_peak(), []
    while not times or sum(times) < patience * (3 if len(times) == 1 else 1):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times), _status("VmHWM") - before


def _forget_peak():
    """Hand free memory back, restart the count of the peak, and return what is held now."""
    with suppress(OSError, AttributeError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")
        return _status("VmRSS")
    return math.nan


def _status(key):
    with suppress(OSError):
        return int(re.findall(rf"{key}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024
    return math.nan


def cells(outcome):
    """Return the cells under `HEADINGS`."""
    case, ours, name = outcome.case, outcome.ours, outcome.best_peer
    peer = outcome.peers.get(name, Timing(math.nan, math.nan, math.nan))
    seconds = ours.seconds * (case.per[1] if case.per else 1)
    return [
        case.name,
        _duration(ours.seconds) + (f" per {case.per[0]}" if case.per else ""),
        f"{name} {_duration(peer.seconds)}" if name else "",
        outcome.standing if name else "",
        f"{case.target:g}x" if case.target else f"at most {case.limit:g}x" if case.limit else "",
        _pair(ours.quality, peer.quality, ".4g"),
        _pair(ours.megabytes, peer.megabytes, ".0f"),
        f"{case.operations / seconds / outcome.peak:.0%} of {outcome.peak / 1e9:.0f}"
        if case.operations
        else "",
    ]


def _duration(seconds):
    unit, size = (
        ("s", 1) if seconds >= 0.9995 else ("ms", 1e-3) if seconds >= 0.9995e-3 else ("µs", 1e-6)
    )
    return f"{seconds / size:.3g} {unit}"


def _pair(ours, peer, form):
    if math.isnan(ours):
        return ""
    return f"{ours:{form}}" + ("" if math.isnan(peer) else f" ({peer:{form}})")
