"""Runs in another process. They go in slices, each of which ends in a checkpoint or an outcome."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from somsim.engine.blame import blaming_entry
from somsim.engine.checkpoint import Checkpoints
from somsim.engine.loop import Stopped
from somsim.engine.outcome import Outcome, Run
from somsim.engine.output import inputs, run_files
from somsim.engine.runner import Runner
from somsim.engine.scenario import Scenario
from somsim.errors import SomsimError
from somsim.plugin import Dataset, Distribution, Table
from somsim.shipping import Dumps, Sealed
from somsim.signals.source import Source

# Every slice builds its learner anew.
_SHORTEST_SLICE_SECONDS = 1.0


class Parcel:
    """What all runs on one distribution share, its table included. It travels once."""

    def __init__(
        self, scenario: Scenario, distribution: Distribution, table: Table | None, dumps: Dumps
    ) -> None:
        seconds = max(scenario.checkpoint_seconds, _SHORTEST_SLICE_SECONDS)
        shared = scenario.replace(
            models={}, distributions={}, observers=[], checkpoint_seconds=seconds
        )
        self._sealed, self._dumps = Sealed((shared, distribution, table), dumps), dumps
        self._files = {} if table else inputs.of_paths(distribution)
        self._files |= inputs.of_paths(shared)

    def __getstate__(self) -> dict[str, Any]:
        """Leave out what has been opened, when one worker passes it to another."""
        return {key: value for key, value in vars(self).items() if key.startswith("_")}

    def task(self, run: Run, saving: bool, folder: Path | None) -> "Task":
        sealed = Sealed(replace(run, distribution=None), self._dumps)  # type: ignore[arg-type]
        return Task(sealed, self._files | inputs.of_paths(run.model), saving, folder)

    @property
    def content(self) -> tuple[Scenario, Distribution, Any]:
        return self._sealed.value

    @cached_property
    def sources(self) -> Callable[[int], Source]:
        scenario, distribution, table = self.content
        if isinstance(distribution, Dataset) and table is not None:
            return distribution.open_table(table, 1)
        return distribution.open(scenario.test_signals, 1)


class Task(NamedTuple):
    run: Sealed
    files: dict[str, str]
    """The fingerprints of the files that the run reads for itself."""
    saving: bool
    folder: Path | None
    """The output folder, if the other process is to write the run's files."""
    checkpoint: bytes | None = None


class Answer(NamedTuple):
    checkpoint: bytes | None = None
    outcome: Outcome | None = None
    """Without its run, which the asker has."""
    entry: dict[str, Any] | None = None
    """For the journal, if the files are written."""


def advance(parcel: Parcel, task: Task) -> Answer:
    """Take a run to its next checkpoint, or to its end."""
    scenario, distribution, _ = parcel.content
    run, reached = replace(task.run.value, distribution=distribution), []

    def open_source(run: Run) -> Source:
        _require_files(task.files)
        with blaming_entry(run.distribution_name, distribution):
            return parcel.sources(run.seed)

    def pause(checkpoint: bytes) -> None:
        reached.append(checkpoint)
        raise Stopped

    checkpoints = Checkpoints(task.checkpoint, pause, scenario.checkpoint_seconds)
    try:
        outcome, source = Runner(scenario, task.saving).carry_out(run, open_source, checkpoints)
    except Stopped:
        return Answer(checkpoint=reached[0])
    entry = run_files.write(task.folder, outcome, source) if task.folder else None
    return Answer(None, replace(outcome, run=None), entry)  # type: ignore[arg-type]


def _require_files(files: dict[str, str]) -> None:
    for path, fingerprint in files.items():
        if inputs.of_path(Path(path)) != fingerprint:
            raise SomsimError(f"a worker lacks {path}, or has another. Copy it to the same path.")
