"""Models describe a network; the learners that they build train it."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar, Self

from somsim.arrays import Array
from somsim.plugin.base import Plugin
from somsim.plugin.state import State, capture, restore
from somsim.signals.passes import Pass, Sums
from somsim.signals.rows import Block

if TYPE_CHECKING:
    from somsim.plugin.setup import Setup


class Model(Plugin):
    """The options of a self-organizing network."""

    role = "model"

    def resolve(self, setup: "Setup") -> Self:
        """Return a copy in which the defaults that depend on the data are filled in."""
        return self

    def most_units(self) -> int | None:
        """Return the size that a resolved model cannot pass, if it is known before training."""
        return None

    def at_random(self) -> Self:
        """Return the options for further tries of `best_of`, in which the seed must matter."""
        return self

    def build(self, setup: "Setup") -> "Learner":
        """Return the untrained learner. It is called on what `resolve` returned."""
        raise NotImplementedError


class Learner(ABC):
    """A network in training. All its coordinates are in the training space.

    Its state is its public attributes: arrays, generators, JSON values, and lists, dicts, named
    tuples and dataclasses of those. To resume, the core builds the learner anew and puts them
    back. Options and attributes with a leading underscore are not saved, so they must not change
    what happens next unless building restores them.
    """

    weights: Any
    """(units, dim). Like `layout`, it may be a property."""
    layout: Any = None
    """A `Layout`, or None for units without neighbours."""
    length: int
    """How long training is: signals online, passes in batch. It may change along the way."""

    def status(self) -> dict[str, float]:
        """Return the current values of what changes in training, such as the rate."""
        return {}

    def arrays(self) -> dict[str, Array]:
        """Return named arrays to keep in the network, as `Network.arrays`."""
        return {}

    def outputs(self) -> dict[str, Any]:
        """Return files for the output folder, by name: bytes, text or a dict of columns."""
        return {}

    def state(self) -> State:
        return capture(self)

    def restore(self, state: State) -> None:
        restore(self, state)


class OnlineLearner(Learner):
    """Learns signal by signal, until it has seen `length` of them.

    A learner that cannot know its length keeps `length` at a lower bound, and raises it as it
    goes. To stop within a block, it lowers `length` to the number of signals that it has seen.
    """

    cuttable: ClassVar[bool] = False
    """Promises the same result wherever the blocks are cut, so observers can look in between."""

    @abstractmethod
    def learn(self, block: Block) -> None:
        """Learn from each signal of the block in turn. They are float64 and read-only."""


class BatchLearner(Learner):
    """Learns from per-unit sums, and so never sees a signal. Its `length` may be an estimate."""

    @abstractmethod
    def ask(self) -> Pass | None:
        """Return the next pass to make, or None when training is over. It changes no state."""

    @abstractmethod
    def learn(self, sums: Sums) -> None:
        """Learn from the pass that `ask` described."""
