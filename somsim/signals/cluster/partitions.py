"""Dask arrays and frames. Each partition is read as an array or a pandas frame would be."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import compress
from operator import attrgetter
from typing import Any

import numpy as np

from somsim.errors import SomsimError
from somsim.signals.cluster.rows import ClusterArray
from somsim.signals.cluster.workers import Held, Workers
from somsim.signals.table import Table

Reader = Callable[[Any], Table]


def read_partitions(data: Any, read: Reader, most_bytes: float) -> Table:
    """Read on the workers of the current client, or without one in this process."""
    if workers := _current_workers():
        return _table_on(workers, data, read)
    from somsim.signals.reading.collect import collect

    tables = _alike(_read(read, partition.compute()) for partition in _partitions(data))
    return collect(tables, most_bytes)


def _current_workers() -> Workers | None:
    try:
        from distributed import Client

        return Workers(Client.current())
    except (ImportError, ValueError):
        return None


def _table_on(workers: Workers, data: Any, read: Reader) -> Table:
    """Leave the numbers on the workers. Labels, row weights and targets come here."""
    import dask

    workers.threads  # noqa: B018 - waits for a worker, and checks it
    tables = [dask.delayed(partial(_read, read))(partition) for partition in _partitions(data)]
    # Together, so that what the partitions share is computed once. The scheduler keeps the graph.
    futures = workers.client.compute(tables)
    held = [Held(partial(lambda future: future, future)) for future in futures]
    outlines = list(workers.each(_outline, held))
    pieces = [workers.derive(attrgetter("values"), [table]) for table in compress(held, outlines)]
    sizes = [outline[1] for outline in outlines if outline]
    empty = list(_alike(outline[0] for outline in outlines if outline))
    like = np.concatenate([table.values for table in empty])
    by_row: dict[str, Any] = {
        key: np.concatenate([getattr(table, key) for table in empty])
        for key in ("labels", "row_weights", "targets")
        if getattr(empty[0], key) is not None
    }
    values: Any = ClusterArray(workers, pieces, sizes, like)
    return replace(empty[0], values=values, **by_row)


def _partitions(data: Any) -> list[Any]:
    if hasattr(data, "columns"):
        return list(data.to_delayed())
    if data.ndim != 2:
        raise SomsimError(f"the data must have the shape (rows, columns), not {data.shape}")
    return list((data if data.numblocks[1] == 1 else data.rechunk({1: -1})).to_delayed().ravel())


def _read(read: Reader, partition: Any) -> Table | None:
    if len(partition) == 0:
        return None
    if hasattr(partition, "reset_index"):  # each partition may number its rows from 0
        partition = partition.reset_index(drop=True)
    return read(partition)


def _outline(table: Table | None) -> tuple[Table, int] | None:
    if table is None:
        return None
    return replace(table, values=table.values[:0].copy(), ids=None, carried={}), len(table.values)


def _alike(tables: Iterable[Table | None]) -> Iterator[Table]:
    first = None
    for table in filter(None, tables):
        first = first or table.columns
        if table.columns != first:
            odd = sorted(set(first) ^ set(table.columns))
            raise SomsimError(
                f"the partitions differ in whether {odd[:5]} are numbers. Give the `columns`."
            )
        yield table
    if first is None:
        raise SomsimError("the data has no rows")
