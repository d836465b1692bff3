"""The seeded signal stream. Signal t depends on the seed and t alone."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property

import numpy as np

from somsim.arrays import Array, matrix
from somsim.errors import SomsimError
from somsim.kernels.shuffle import permutations
from somsim.signals.found import Found
from somsim.signals.rows import Block, Rows
from somsim.signals.scaling import Scaling
from somsim.signals.seeds import generator
from somsim.signals.table import Table


class Source(ABC):
    """The signals of one distribution under one seed, in the training space."""

    seed: int
    dim: int
    scaling: Scaling
    rows: Rows
    """The training rows; of a generated distribution, a fixed sample."""
    table: Table | None = None
    """The data as it was read; None for a generated distribution."""
    held_out: Array | None = None
    """Marks the table's rows that `test` returns. `rows` are the others, in order."""
    moving = False
    """Whether the test rows depend on the number of signals seen."""
    shuffled = True
    """Whether consecutive signals are a fair sample."""
    found: Found | None = None
    """Once training has ended, perhaps the match of each of the table's rows."""
    _latest: Block | None = None

    @abstractmethod
    def test(self, after: int = 0) -> Rows:
        """Return the rows on which to score a network that has seen `after` signals."""

    @abstractmethod
    def use_threads(self, threads: int) -> None:
        """Set how many threads the passes over its rows may take from now on."""

    @abstractmethod
    def _block(self, first: int) -> Block:
        """Return the block that starts with signal `first`."""

    @property
    def trained(self) -> Array | None:
        """Marks the table's rows that are `rows`, where they are not all of them."""
        return None if self.held_out is None else ~self.held_out

    @cached_property
    def block_size(self) -> int:
        return max(1, min(2**13, 2**19 // self.dim))

    def piece(self, start: int, stop: int) -> Block:
        """Return the signals from `start` up to `stop` or the end of their block, in float64."""
        first = start - start % self.block_size
        block = self._latest
        if block is None or block.first != first:
            block = self._latest = self._block(first)
            block.signals, block.first = matrix(np.asarray(block.signals, np.float64)), first
        return block.cut(start - first, stop - first)

    def signals(self, start: int, stop: int) -> Block:
        """Return all signals from `start` up to `stop`."""
        pieces = []
        while start < stop:
            pieces.append(self.piece(start, stop))
            start += len(pieces[-1])
        return Block.join(pieces)


class GeneratedSource(Source):
    """Signals drawn by a function of a generator and the signals' numbers."""

    def __init__(
        self,
        draw: Callable[[np.random.Generator, Array], Array | Block],
        seed: int,
        sample_size: int,
        test_signals: int,
        threads: int,
        moving: bool = True,
    ) -> None:
        self.moving = moving
        self._drawn: dict[str, Rows] = {}
        self._draw_at, self.seed, self._threads = draw, seed, threads
        self._sample_size, self._test_signals = sample_size, test_signals
        self.dim = self._draw(np.zeros(1, np.int64), "probe").signals.shape[1]
        self.scaling = Scaling.none(self.dim)

    def _draw(self, times: Array, *role: str | int) -> Block:
        drawn = self._draw_at(generator(self.seed, *role), times)
        block = drawn if isinstance(drawn, Block) else Block(drawn)
        signals = matrix(block.signals, "the drawn signals")
        if len(signals) != len(times) or np.isinf(signals).any():
            raise SomsimError(f"the distribution must draw {len(times)} finite signals when asked")
        beside = (block.row_weights, block.targets)
        if any(column is not None and np.shape(column) != times.shape for column in beside):
            raise SomsimError("the distribution must draw one target or row weight for each signal")
        return Block(signals, 0, block.row_weights, block.targets)

    def _sample(self, count: int, time: int, role: str) -> Rows:
        rows = None if time else self._drawn.get(role)
        if rows is None:
            block = self._draw(np.full(count, time), role)
            rows = Rows(block.signals, block.row_weights, block.targets)
            if not time:
                self._drawn[role] = rows
        rows = copy.copy(rows)
        rows.threads = self._threads
        return rows

    def fresh(self) -> "GeneratedSource":
        """Return the source for another run, which draws no sample that this one has drawn."""
        return copy.copy(self)

    @cached_property
    def rows(self) -> Rows:  # type: ignore[override]
        return self._sample(self._sample_size, 0, "rows")

    def test(self, after: int = 0) -> Rows:
        # A distribution that moves is scored where it was for the last signal that was seen.
        return self._sample(self._test_signals, max(after - 1, 0) * self.moving, "test")

    def use_threads(self, threads: int) -> None:
        self._threads = threads
        if "rows" in vars(self):
            self.rows.threads = threads

    def _block(self, first: int) -> Block:
        return self._draw(np.arange(first, first + self.block_size), "signals", first)


class TableSource(Source):
    """The rows of a table, epoch after epoch, each row once in each."""

    def __init__(
        self,
        table: Table,
        scaling: Scaling,
        rows: Rows,
        held_out: Rows | None,
        seed: int,
        shuffled: bool,
    ) -> None:
        self.table, self.scaling, self.rows, self.seed = table, scaling, rows, seed
        self.dim = rows.dim
        self._held_out, self.shuffled = held_out, shuffled
        self._ahead: Block | None = None
        self._latest_order = (-1, np.empty(0, np.int64))

    def test(self, after: int = 0) -> Rows:
        return self._held_out or self.rows

    def use_threads(self, threads: int) -> None:
        self.rows.threads = self.test().threads = threads

    def _block(self, first: int) -> Block:
        size, ahead = self.block_size, self._ahead
        if ahead is None or not 0 <= first - ahead.first < len(ahead):
            self._ahead = ahead = None  # Frees it before the next is read.
            starts = range(first, first + max(self.rows.read_ahead, 1), size)
            self._ahead = ahead = self.rows.take(np.concatenate(list(map(self._numbers, starts))))
            ahead.first = first
        return ahead.cut(first - ahead.first, first - ahead.first + size)

    def _numbers(self, first: int) -> Array:
        """Return the numbers of the rows in the block that starts with signal `first`."""
        # A small table's epochs are shuffled many at a time, in spans at least a block long.
        epochs = -(-self.block_size // self.rows.count)
        span, start = divmod(first, epochs * self.rows.count)
        order = self._order(span, epochs)[start : start + self.block_size]
        if missing := self.block_size - len(order):
            order = np.concatenate([order, self._order(span + 1, epochs)[:missing]])
        return order

    def _order(self, span: int, epochs: int) -> Array:
        latest, order = self._latest_order
        if latest != span:
            if self.shuffled:
                order = permutations(generator(self.seed, "order", span), epochs, self.rows.count)
            else:
                order = np.tile(np.arange(self.rows.count), (epochs, 1))
            self._latest_order = span, order
        return order.ravel()
