"""The output folder, which one process claims and no other writes to."""

import platform
import threading
import time
from collections.abc import Container
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

from somsim.engine.checkpoint import PATIENCE, Checkpoints
from somsim.engine.outcome import Outcome, Run, result_rows
from somsim.engine.output import inputs, journal, run_files
from somsim.engine.output.claiming import claim, refuse_if_used
from somsim.engine.output.run_files import write_rows
from somsim.engine.scenario import Scenario
from somsim.errors import Halt
from somsim.files import DRAFTS, whole, write_text
from somsim.signals.source import Source

# Past this, in all runs together, saved networks are read from their files when they are wanted.
_HELD_BYTES = 2**28


class Folder:
    """Holds results.csv, scenario.toml, the journal, and under runs/ a folder for each run."""

    def __init__(self, path: Path, scenario: Scenario, resume: bool = False) -> None:
        """Claim `path`, which must be new, empty or resumed, and record the scenario in it."""
        self.path, self._scenario = path, scenario.replace(versions=_versions())
        self.outcomes: dict[int, Outcome] = {}
        """The runs that have ended, by number."""
        self._writing = threading.Lock()
        self._listed, self._listing_due = -1, time.monotonic() + 1
        refuse_if_used(path, resume)
        self._claim = claim(path)
        try:
            refuse_if_used(path, resume)
            self._record_scenario()
        except BaseException:
            self._claim.release()
            raise

    def _record_scenario(self) -> None:
        import tomli_w

        described = self._scenario.recorded()
        self._journal = journal.Journal(self.path, described)
        if not (self.path / "scenario.toml").exists():
            write_text(self.path / "scenario.toml", tomli_w.dumps(described))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: Any, *_: Any) -> None:
        """List the runs that have ended, and give up the claim."""
        try:
            with suppress(*[Halt] if kind else []):
                self._list_results(now=True)
        finally:
            self._claim.release()

    def begin(self, runs: list[Run], fingerprints: dict[str, str]) -> None:
        """Make sure that the inputs are the same as before, and find the finished runs."""
        self._journal.confirm_inputs(fingerprints)
        self._run_count = len(runs)
        finished = {
            number: run_files.outcome_of(self.path, runs[number], entry)
            for number, entry in self._journal.runs.items()
            if "error" not in entry and run_files.intact(self.path, entry)
        }
        code = inputs.of_code(self._scenario.replace(observers=[]))
        stale = self._touched_by(self._journal.changed_code(code), runs, finished)
        # Checkpoints of other code, and what a kill left behind.
        for run in [*stale, *(outcome.run for outcome in finished.values())]:
            self._checkpoint(run).unlink(missing_ok=True)
        for draft in list(self.path.rglob(DRAFTS)):
            draft.unlink()
        self._journal.start(fingerprints, code)
        self.outcomes = finished

    def _touched_by(
        self, changed: set[str], runs: list[Run], finished: Container[int]
    ) -> list[Run]:
        """Return the runs that use a changed plugin. None of them may have finished."""
        touched, metrics = [], [self._scenario.metrics, self._scenario.history]
        for run in runs if changed else ():
            if used := changed & inputs.plugins_in([run.model, run.distribution, metrics]).keys():
                if run.number in finished:
                    raise self._journal.refusal(
                        f"the code of {min(used)} has changed since {run} was finished"
                    )
                touched.append(run)
        return touched

    def _checkpoint(self, run: Run) -> Path:
        return self.path / run_files.place(run) / "checkpoint.npz"

    def checkpoints(self, run: Run) -> Checkpoints:
        path, latest = self._checkpoint(run), None
        with suppress(OSError):
            latest = path.read_bytes()

        def keep(checkpoint: bytes) -> None:
            with whole(path) as file:
                file.write(checkpoint)
            self._list_results()

        return Checkpoints(latest, keep, self._scenario.checkpoint_seconds)

    def write_run(self, outcome: Outcome, source: Source | None) -> None:
        """Write the files of a run that has ended, and then enter it in the journal."""
        self.enter(outcome, run_files.write(self.path, outcome, source))

    def enter(self, outcome: Outcome, entry: dict[str, Any]) -> None:
        with self._writing:
            self._journal.add(entry)
            self.outcomes[outcome.run.number] = outcome
        if outcome.path:
            if entry["files"][outcome.path] * self._run_count > _HELD_BYTES:
                outcome.kept, outcome.outputs = self.path.absolute() / outcome.path, {}
            self._checkpoint(outcome.run).unlink(missing_ok=True)
        self._list_results()

    def _list_results(self, now: bool = False) -> None:
        with self._writing:
            began = time.monotonic()
            if len(self.outcomes) not in (0, self._listed) and (now or began >= self._listing_due):
                ended = [self.outcomes[number] for number in sorted(self.outcomes)]
                write_rows(self.path / "results.csv", result_rows(ended))
                self._listed = len(ended)
                self._listing_due = began + max(1, PATIENCE * (time.monotonic() - began))

    def write_summary(self, rows: list[dict[str, Any]]) -> None:
        write_rows(self.path / "summary.csv", rows)


def with_recorded_seed(scenario: Scenario, path: Path) -> Scenario:
    """Give an unseeded scenario the seed that was drawn when the folder was started."""
    recorded = journal.recorded_scenario(path) if scenario.seed is None else None
    return scenario.replace(seed=recorded["seed"]) if recorded else scenario


@cache
def _versions() -> dict[str, str]:
    versions = {name: version(name) for name in ("somsim", "numpy", "numba")}
    return versions | {"python": platform.python_version()}
