"""Runs on a Dask cluster: whole on one worker each, or here with their rows on all workers."""

import threading
from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from somsim.engine.executors.remote import Answer, Parcel, Task, advance
from somsim.engine.loop import Stopped
from somsim.engine.scenario import Scenario
from somsim.plugin import Distribution, Table
from somsim.signals.cluster.rows import ClusterArray
from somsim.signals.cluster.workers import Held, Workers
from somsim.signals.rows import leaf_size

# The largest table of which every worker gets a copy.
_COPIED_VALUES = 2**25
# Each job is a thread here that waits for a worker.
_MOST_JOBS = 256


class Cluster:
    def __init__(self, client: Any) -> None:
        self.workers = Workers(client)
        self.address = client.scheduler.address
        # Twice the threads, so that a worker never waits for its next run.
        self.jobs = min(2 * self.workers.threads, _MOST_JOBS)
        self._running: Counter[str | None] = Counter()
        self._choosing = threading.Lock()

    def placed(self, table: Table, runs: int) -> Table:
        """Spread a table over the workers if it is large, or its runs too few to occupy them."""
        values: Any = table.values
        if not isinstance(values, ClusterArray):
            few = runs < self.workers.threads and len(values) > leaf_size(values.shape[1])
            if few or values.size > _COPIED_VALUES:
                values = ClusterArray.of(values, self.workers)
        return replace(table, values=values)

    def pack(
        self, scenario: Scenario, distribution: Distribution, table: Table | None
    ) -> tuple[Parcel, Held] | None:
        """Return what the workers need for whole runs, or None if their rows are spread."""
        import cloudpickle

        if table is not None and isinstance(table.values, ClusterArray):
            return None
        if table is not None and not isinstance(table.values, np.ndarray):
            table = replace(table, values=np.asarray(table.values), ids=None, carried={})
        parcel = Parcel(scenario, distribution, table, cloudpickle.dumps)
        return parcel, self.workers.keep(lambda: parcel)

    def advance(self, parcel: Held, stop: threading.Event, task: Task) -> Answer:
        def waiting() -> None:
            if stop.is_set():
                raise Stopped

        # Left to itself, Dask would run all on the worker that holds the parcel.
        threads = self.workers.client.nthreads()
        with self._choosing:
            worker = min(threads, key=lambda w: self._running[w] / threads[w], default=None)
            self._running[worker] += 1
        try:
            [answer] = self.workers.each(
                partial(advance, task=task), [parcel], waiting=waiting, worker=worker
            )
        finally:
            with self._choosing:
                self._running[worker] -= 1
        return answer
