"""Working memory that a thread keeps between calls.

Fresh memory costs a fault for each page, and making it holds the GIL. On a short pass, both take
longer than the kernel.
"""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from somsim.arrays import Array, aligned

Made = TypeVar("Made")

# Pages that are never touched cost nothing, so one size serves most calls.
_LEAST_BITS, _MOST = 20, 2**22

_own = threading.local()

# Once glibc has seen so large a block freed, it reuses smaller ones and does not fault them anew.
np.empty(2**25 - 2**16, np.uint8)


def kept(name: str, key: Any, make: Callable[[], Made]) -> Made:
    """Return what this thread last made under a name, unless that was for another key."""
    shelf = vars(_own)
    if name not in shelf or shelf[name][0] != key:
        shelf[name] = key, make()
    return shelf[name][1]


def borrowed(name: str, size: int, dtype: Any) -> Array:
    """Return a flat array that holds anything, for use until the thread next borrows that name."""
    capacity = 1 << max(size.bit_length(), _LEAST_BITS)
    if capacity > _MOST:
        return aligned((size,), dtype, np.empty)
    return kept(name, capacity, lambda: aligned((capacity,), dtype, np.empty))[:size]
