"""The one kernel decorator, with a disk cache that notices changes in other files."""

import hashlib
import pickle
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial, wraps
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
from numba.core import event, serialize
from numba.core.runtime import rtsys

from somsim.errors import SomsimError
from somsim.files import whole
from somsim.kernels import vectors

_kernel_modules: set[str] = set()
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Any = None, /, *, allocates: bool = True, **options: Any) -> Any:
    """Compile a function with numba: without the GIL, cached on disk, NaN kept meaningful.

    `allocates=False` promises that the kernel creates no array. It then runs without reference
    counting, which is much of the cost of a short call in a hot loop. Other options go to
    `numba.njit`.
    """
    if function is None:
        return partial(kernel, allocates=allocates, **options)
    compiled = numba.njit(function, _nrt=allocates, **_OPTIONS | options)
    _kernel_modules.add(function.__module__)
    # With no source file, or nowhere to write, the kernel is compiled in each process.
    with suppress(RuntimeError, OSError, KeyError, AttributeError):
        salt = _salt(function.__module__)
        compiled.enable_caching()
        compiled._cache._cache_file = _Entries(compiled._cache, salt)
        compiled._cache.load_overload = partial(_load, compiled._cache)
    return compiled


def _load(owner: Any, signature: Any, context: Any) -> Any:
    """Load a cached kernel. numba would first import its whole compiler and scipy, for 0.3 s."""
    import numba.cpython.hashing  # noqa: F401 (it defines symbols that compiled code may use)

    rtsys.initialize(context)
    return owner._load_overload(signature, context)


class _Entries:
    """Takes the place of numba's cache index, with one self-contained file for each signature.

    numba writes an index and then numbered data files, so a kill in between, or two processes
    that compile at once, can leave a key pointing at other code.
    """

    def __init__(self, owner: Any, salt: str) -> None:
        self._stem = Path(owner.cache_path, owner._impl.filename_base)
        self._stamp = f"{numba.__version__} {salt}\n".encode()

    def _path(self, key: Any) -> Path:
        return Path(f"{self._stem}.{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}.nbc")

    def load(self, key: Any) -> Any:
        with suppress(OSError), self._path(key).open("rb") as file:
            if file.readline() == self._stamp:
                return pickle.load(file)
        return None

    def save(self, key: Any, data: Any) -> None:
        with suppress(SomsimError), whole(self._path(key)) as file:
            file.write(self._stamp + serialize.dumps(data))

    def flush(self) -> None:
        """There is no index to empty."""


def subroutine(function: Any, **options: Any) -> Any:
    """Compile a function that creates no array and that only kernels call.

    It has no way in from Python and no cache of its own, which makes it much quicker to compile.
    """
    options = _OPTIONS | {"forceinline": False, "fastmath": False} | options
    compiled = numba.njit(function, _nrt=False, no_cpython_wrapper=True, **options)
    _kernel_modules.add(function.__module__)

    @wraps(function)
    def stub(*arguments: Any) -> Any:
        raise TypeError(f"{function.__name__} can only be called from a kernel")

    vars(stub).update(compiled=compiled, _numba_type_=compiled._numba_type_)
    return stub


def inlined(function: Any) -> Any:
    """Compile a subroutine that is copied into its callers.

    A call passes every field of every array, so this matters where arguments are named tuples.
    """
    return subroutine(function, forceinline=True)


@cache
def _salt(name: str) -> str:
    """Hash a module's source and that of every module whose kernels it can call."""
    reached = [name, __name__]
    for module in reached:
        for value in list(vars(sys.modules[module]).values()):
            origin = value.__name__ if isinstance(value, ModuleType) else _module_of(value)
            compiled = origin in _kernel_modules or origin.startswith("somsim.kernels")
            if compiled and origin not in reached:
                reached.append(origin)
    digest = hashlib.sha256(str(vectors.LANES).encode())
    for module in sorted(reached):
        digest.update(_source(module))
    return digest.hexdigest()


def _module_of(value: Any) -> str:
    return str(getattr(value, "__module__", "")) if callable(value) else ""


@cache
def _source(name: str) -> bytes:
    return Path(sys.modules[name].__file__ or "").read_bytes()


class _CompilerClock(event.Listener, threading.local):
    """Counts, for each thread, the seconds spent compiling, loading or waiting for kernels."""

    seconds = 0.0
    depth = 0

    def on_start(self, _: Any) -> None:
        if self.depth == 0:
            self.seconds -= time.perf_counter()
        self.depth += 1

    def on_end(self, _: Any) -> None:
        self.depth -= 1
        if self.depth == 0:
            self.seconds += time.perf_counter()


_compiler_clock = _CompilerClock()
event.register("numba:compiler_lock", _compiler_clock)


def work_clock() -> float:
    """Return seconds on a clock that stands still while this thread waits for the compiler."""
    return time.perf_counter() - _compiler_clock.seconds


def on_first_compile(callback: Callable[[], None]) -> None:
    """Call `callback` once, when a kernel is not found in the disk cache."""
    once = threading.Lock()

    class Listener(event.Listener):
        def on_start(self, _: Any) -> None:
            if once.acquire(blocking=False):
                callback()

        def on_end(self, _: Any) -> None:
            pass

    event.register("numba:compile", Listener())
