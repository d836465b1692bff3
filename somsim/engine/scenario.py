"""What to run: the options of a scenario."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator, model_validator

from somsim.engine.sweep import Sweepable, combinations
from somsim.network.clusters import MAX_CLUSTERS
from somsim.options import BadOption, NonNegative, Options, Range, listed
from somsim.plugin import Distribution, Metric, Model, Observer
from somsim.plugin.distribution import SampleSize

DEFAULT_METRICS = ["quantization_error", "topographic_error", "explained_variance", "dead_units"]
MAX_RUNS = 100_000

Metrics = Annotated[list[Metric], BeforeValidator(listed), Field(validate_default=True)]


class History(Options):
    """What is recorded in the course of each run."""

    points: Annotated[int, Range(0, 10_000)] = 20
    """About how many times in a run to record; 0 for never."""
    metrics: Metrics = ["quantization_error"]  # type: ignore[list-item]
    """What to measure each time."""
    rows: SampleSize = 2000
    """The most test rows to measure on. More are sampled."""


class Scenario(Options):
    """Every model runs on every distribution, `repeats` times."""

    title: str = ""
    """A heading for the summary and the report."""
    seed: Annotated[int, Range(0, 2**63 - 1)] | None = None
    """Decides every random number. Unset, one is drawn and recorded."""
    repeats: Annotated[int, Range(1, MAX_RUNS)] = 1
    """How often each pairing runs. Within a repeat all models see the same signals."""
    test_signals: SampleSize = 5000
    """How many fresh signals score a network on a generated distribution."""
    metrics: Metrics = DEFAULT_METRICS  # type: ignore[assignment]
    """What to measure on each trained network: kinds, or tables with a kind and options."""
    clusters: Annotated[int, Range(1, MAX_CLUSTERS)] | None = None
    """How many clusters to group the units into. Unset, a graph's own pieces, and on a grid the
    number that separates the units best."""
    history: History = Field(default={}, validate_default=True)
    """What is recorded in the course of each run."""
    observers: Annotated[list[Observer], BeforeValidator(listed)] = Field(default=[])
    """Plugins that are told how the runs go."""
    checkpoint_seconds: NonNegative = 10
    """How often a run in progress is saved to the output folder, so that it can be resumed."""
    distributions: dict[str, Annotated[Distribution, Sweepable]]
    """Where the signals come from, by name. Any option may be `{ sweep = [...] }`."""
    models: dict[str, Annotated[Model, Sweepable]]
    """What to train, by name. Any option may be `{ sweep = [...] }`."""
    versions: dict[str, str] | None = None
    """The software that ran a saved scenario. It is a record and has no effect."""

    @field_validator("distributions", "models", mode="before")
    @classmethod
    def _named_tables(cls, given: Any, info: Any) -> Any:
        if not isinstance(given, Mapping) or not given or isinstance(given.get("kind"), str):
            raise ValueError(f"must hold at least one named table, such as [{info.field_name}.a]")
        return given

    @model_validator(mode="before")
    @classmethod
    def _check_sweeps(cls, given: Any) -> Any:
        # Counted before the variants are made, which would take long.
        if isinstance(given, Mapping):
            for key in given.keys() - {"distributions", "models"}:
                if combinations({key: given[key]}) > 1:
                    raise BadOption(
                        key, "only the options of models and distributions can be swept"
                    )
            repeats = given.get("repeats")
            runs = repeats if isinstance(repeats, int | float) and repeats <= MAX_RUNS else 1
            for named in (given.get("distributions"), given.get("models")):
                runs *= sum(map(combinations, named.values())) if isinstance(named, Mapping) else 1
            if runs > MAX_RUNS:
                raise ValueError(
                    f"{runs:,} runs are past the limit of {MAX_RUNS:,}. "
                    "Sweep fewer values, lower `repeats`, or split the scenario."
                )
        return given

    def recorded(self) -> dict[str, Any]:
        """Return the scenario as it is saved, to run the same again from any folder.

        Plugins keep only the options that were given, since a default written out may not apply.
        """
        return self.described() | self.described(only_given=True)
