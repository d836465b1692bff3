"""A run, and what came of it."""

from dataclasses import dataclass, field
from typing import Any

from somsim.network.network import Network
from somsim.plugin import Distribution, Model


@dataclass(frozen=True)
class Run:
    """One model on one distribution with one seed."""

    number: int
    model_name: str
    distribution_name: str
    repeat: int
    seed: int
    model: Model
    distribution: Distribution

    def __str__(self) -> str:
        return f"{self.model_name} on {self.distribution_name}, repeat {self.repeat}"


@dataclass
class Scores:
    """The metrics of one network, by column name."""

    values: dict[str, float | None] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    """Why a value is missing, or how it was measured."""


@dataclass
class Outcome:
    run: Run
    network: Network | None = None
    seconds: float | None = None
    """The time spent training, without compiling, scoring and observers."""
    scores: Scores = field(default_factory=Scores)
    history: list[dict[str, Any]] = field(default_factory=list)
    outputs: dict[str, Any] = field(default_factory=dict)
    """Files that plugins offer, by name."""
    path: str | None = None
    """Of the network file, within the output folder."""
    error: Exception | None = None

    def row(self) -> dict[str, Any]:
        """Return the line of the results table."""
        run, net = self.run, self.network
        return {
            "model": run.model_name,
            "distribution": run.distribution_name,
            "repeat": run.repeat,
            "seed": run.seed,
            "units": net and net.layout.size,
            "signals": net and net.signals,
            "seconds": self.seconds,
            "network": self.path,
        } | self.scores.values
