"""The workers of a Dask cluster, any of which may die with what it holds."""

import itertools
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import cached_property
from importlib.metadata import version
from typing import Any

from somsim.errors import Halt, SomsimError

_CONNECTING_SECONDS = 10
# A batch queue may take a while to start the first worker.
_STARTING_SECONDS = 300
_TRIES = 8


class Held:
    """A value on the workers, which is made again if they lose it."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self._make, self._lock = make, threading.Lock()
        self._future: Any = None

    def future(self) -> Any:
        with self._lock:
            if self._future is None or self._future.status not in ("pending", "finished"):
                self._future = self._make()
            return self._future


class Workers:
    def __init__(self, client: Any) -> None:
        if not hasattr(client, "scatter"):
            raise SomsimError(f"client: must be a dask.distributed.Client, not {client!r:.60}")
        if client.status != "running":
            raise SomsimError("client: it is closed. Connect a new one.")
        self.client, self._turns = client, itertools.count()

    @cached_property
    def threads(self) -> int:
        """The threads of all workers, once there is one. They must have this somsim."""
        try:
            self.client.wait_for_workers(1, timeout=_STARTING_SECONDS)
        except TimeoutError:
            raise SomsimError(
                "the scheduler has no workers. Start one with `dask worker`."
            ) from None
        wanted = version("somsim")
        for worker, found in self.client.run(version, "somsim", on_error="return").items():
            if found != wanted and not isinstance(found, OSError):
                has = f"somsim {found}" if isinstance(found, str) else "no somsim"
                raise SomsimError(f"the worker {worker} has {has}. Install version {wanted} there.")
        return max(1, sum(self.client.nthreads().values()))

    def keep(self, value: Callable[[], Any]) -> Held:
        """Send a value to the next worker in turn, when it is first needed."""

        def send() -> Any:
            for left in reversed(range(_TRIES)):
                self.client.wait_for_workers(1)
                places = [w for w, n in sorted(self.client.nthreads().items()) for _ in range(n)]
                # The chosen worker may be dying.
                with suppress(*[OSError, KeyError, TimeoutError] if left else []):
                    place = places[next(self._turns) % len(places)]
                    return self.client.scatter([value()], [place], hash=False, timeout=2)[0]
            raise AssertionError

        return Held(send)

    def derive(self, function: Callable[..., Any], inputs: Sequence[Held]) -> Held:
        """Have the workers compute `function(*inputs)` and keep it."""
        return Held(lambda: self.client.submit(function, *(i.future() for i in inputs), pure=False))

    def each(
        self,
        function: Callable[..., Any],
        inputs: Sequence[Held],
        *,
        shared: Sequence[Held] = (),
        waiting: Callable[[], None] = lambda: None,
        worker: str | None = None,
    ) -> Iterator[Any]:
        """Yield `function(input, *shared)` in order, computed where the input is or on `worker`.

        `waiting` is called now and then, and may raise to give up.
        """
        from distributed import KilledWorker

        def submit_missing() -> None:
            missing = [
                p for p in range(place, len(inputs)) if not futures[p] or futures[p].cancelled()
            ]
            arguments = [[inputs[p].future() for p in missing]]
            arguments += [[held.future()] * len(missing) for held in shared]
            made = self.client.map(function, *arguments, pure=False, **preferred)
            for p, future in zip(missing, made, strict=True):
                futures[p] = future

        preferred = {"workers": [worker], "allow_other_workers": True} if worker else {}
        futures: list[Any] = [None] * len(inputs)
        place = losses = 0
        while place < len(inputs):
            try:
                submit_missing()
                while place < len(inputs):
                    result = _result(futures[place], waiting)
                    futures[place], place = None, place + 1
                    yield result
            except KilledWorker:
                raise SomsimError(
                    "several workers died on one task, perhaps for lack of memory. See their logs."
                ) from None
            except Exception as error:
                losses += 1
                if self.client.status != "running" or losses > _TRIES:
                    raise Halt("the scheduler is gone, or its workers keep dying") from None
                if not isinstance(error, CancelledError):
                    raise


def _result(future: Any, waiting: Callable[[], None]) -> Any:
    # A timeout on `result` itself would break off a slow transfer.
    while future.status in ("pending", "lost"):
        waiting()
        with suppress(TimeoutError):
            future.exception(timeout=0.2)
    return future.result()


@contextmanager
def connected(address: str | None) -> Iterator[Any]:
    """Yield a client of the scheduler at `address`, or None without one."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise SomsimError("--scheduler needs Dask. Install somsim with the extra [dask].") from None
    try:
        client = Client(address, timeout=_CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SomsimError(f"--scheduler: cannot reach {address}: {error}") from None
    with client:
        yield client
