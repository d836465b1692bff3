"""A run, and what came of it."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from somsim.network.file import load_network
from somsim.network.network import Network
from somsim.plugin import Distribution, Model

COLUMNS = (
    *("model", "distribution", "repeat", "seed", "units", "signals", "seconds", "network"),
    *("error", "rank", "runs", "failed"),
)
"""The columns of the results and their summary, besides swept options and metrics."""


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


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
    model_label: str
    """The name, and in a sweep the values that set this variant apart."""
    distribution_label: str
    swept: dict[str, Any]
    """The value of every option that the scenario sweeps, by column; None if this run's is not."""

    def __str__(self) -> str:
        return f"{self.model_label} on {self.distribution_label}, repeat {self.repeat}"


@dataclass
class Scores:
    """The metrics of one network, by column name."""

    values: dict[str, float | None] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    """Why a value is missing, or how it was measured."""


@dataclass
class Outcome:
    run: Run
    kept: Network | Path | None = None
    """The network, or its file where it is not held in memory."""
    units: int | None = None
    signals: int | None = None
    streamed: int = 0
    """Where the stream stood at the end, and with it a distribution that moves."""
    seconds: float | None = None
    """The time spent training, without compiling, scoring and observers."""
    scores: Scores = field(default_factory=Scores)
    history: list[dict[str, Any]] = field(default_factory=list)
    outputs: dict[str, Any] = field(default_factory=dict)
    """Files that plugins offer, by name."""
    path: str | None = None
    """Of the network file, within the output folder."""
    error: Exception | None = None

    @property
    def network(self) -> Network | None:
        """The trained network; None where training failed."""
        return load_network(self.kept) if isinstance(self.kept, Path) else self.kept

    def row(self) -> dict[str, Any]:
        """Return the line of the results table."""
        run = self.run
        return {
            "model": run.model_name,
            "distribution": run.distribution_name,
            "repeat": run.repeat,
            "seed": run.seed,
            "units": self.units,
            "signals": self.signals,
            "seconds": self.seconds,
            "network": self.path,
            **run.swept,
            **self.scores.values,
        }


def result_rows(outcomes: list[Outcome]) -> list[dict[str, Any]]:
    """Return the results table. It has the column `error` if any run failed."""
    if not any(outcome.error for outcome in outcomes):
        return [outcome.row() for outcome in outcomes]
    return [outcome.row() | {"error": outcome.error and str(outcome.error)} for outcome in outcomes]
