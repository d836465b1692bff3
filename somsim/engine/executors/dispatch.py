"""Where each run is carried out: here, in a helper process, or on a cluster."""

import pickle
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from somsim.engine.blame import blaming
from somsim.engine.checkpoint import Checkpoints
from somsim.engine.executors.helper import Helper
from somsim.engine.executors.jobs import Jobs
from somsim.engine.executors.remote import Answer, Parcel, Task
from somsim.engine.loop import Stopped
from somsim.engine.outcome import Outcome, Run
from somsim.engine.output.folder import Folder
from somsim.engine.runner import Runner, noting_failure
from somsim.plugin import Listener
from somsim.signals.source import Source

if TYPE_CHECKING:
    from somsim.engine.executors.cluster import Cluster
    from somsim.engine.experiment import Experiment

# Every helper holds a copy of the table.
_HELPERS_VALUES = 2**22


class Dispatch:
    """One performance of an experiment."""

    def __init__(
        self,
        experiment: "Experiment",
        folder: Folder | None,
        listeners: Sequence[Listener],
        stop: threading.Event,
    ) -> None:
        self._experiment, self._folder = experiment, folder
        self._listeners, self._stop = listeners, stop
        self._runner = Runner(experiment.scenario, bool(folder), listeners, stop)
        self._outcomes = dict(folder.outcomes) if folder else {}
        self._firsts = {run.distribution_label: run for run in reversed(experiment.runs)}
        self._parcel, self._packing = lru_cache(4)(self._pack), threading.Lock()
        self._room_here = threading.Semaphore(experiment.jobs)

    def perform(self) -> list[Outcome]:
        experiment, runs = self._experiment, self._experiment.runs
        for listener in self._listeners:
            listener.planned(runs)
            for outcome in self._outcomes.values():
                listener.finished(outcome)
        if experiment.cluster:
            count, helpers = experiment.jobs_asked or experiment.cluster.jobs, False
        else:
            count, helpers = experiment.jobs, not any(e.follows_every_run for e in self._listeners)
        waiting = [run for run in runs if run.number not in self._outcomes]
        Jobs(self._work, count, self._stop, helpers).do(waiting)
        return [self._outcomes[run.number] for run in runs]

    def _work(self, run: Run, helper: Helper | None) -> bool:
        elsewhere = None
        if self._experiment.cluster:
            elsewhere = self._on_cluster(run, self._experiment.cluster)
        elif helper and helper.usable:
            elsewhere = self._helped(run, helper)
        outcome = self._outcomes[run.number] = elsewhere or self._here(run)
        for listener in self._listeners:
            listener.finished(outcome)
        return elsewhere is None

    def _here(self, run: Run) -> Outcome:
        with self._room_here:
            outcome, source = self._runner.carry_out(run, self._source, self._checkpoints(run))
            if self._folder:
                self._folder.write_run(outcome, source)
        return outcome

    def _source(self, run: Run) -> Source:
        source = self._experiment.source(run)
        source.use_threads(max(1, self._experiment.threads // self._experiment.jobs))
        return source

    def _checkpoints(self, run: Run) -> Checkpoints | None:
        return self._folder.checkpoints(run) if self._folder else None

    def _helped(self, run: Run, helper: Helper) -> Outcome | None:
        """A helper writes the files too, since that is much of a short run."""
        folder, task = self._folder, None
        # The run is done here instead if it cannot be pickled, as with a class in a function.
        with suppress(Exception):
            if parcel := self._packed(run):
                task = parcel.task(run, bool(folder), folder.path.absolute() if folder else None)
        if task is None:
            helper.usable = False
            return None
        answer = self._in_slices(run, task, partial(helper.advance, parcel))
        if answer.outcome and answer.entry and folder:
            folder.enter(answer.outcome, answer.entry)
        return answer.outcome

    def _on_cluster(self, run: Run, cluster: "Cluster") -> Outcome | None:
        """Return None if the run's rows are spread over the workers, so that it trains here."""
        outcome = self._runner.blank(run)
        with noting_failure(outcome), blaming(run.model):
            if (packed := self._packed(run)) is None:
                return None
            parcel, held = packed
            task = parcel.task(run, bool(self._folder), None)
            answer = self._in_slices(run, task, partial(cluster.advance, held, self._stop))
            outcome = answer.outcome or outcome
        if self._folder:
            with self._room_here:
                self._folder.write_run(outcome, self._source(run) if outcome.kept else None)
        return outcome

    def _packed(self, run: Run) -> Any:
        with self._packing:
            return self._parcel(run.distribution_label)

    def _pack(self, label: str) -> Any:
        experiment, run = self._experiment, self._firsts[label]
        table = experiment.source(run).table
        if experiment.cluster:
            return experiment.cluster.pack(experiment.scenario, run.distribution, table)
        if table is not None and table.values.size > _HELPERS_VALUES:
            return None
        return Parcel(experiment.scenario, run.distribution, table, pickle.dumps)

    def _in_slices(self, run: Run, task: Task, advance: Callable[[Task], Answer]) -> Answer:
        """Return the last answer. It is empty if the other process gave up."""
        checkpoints = self._checkpoints(run)
        checkpoint = checkpoints.latest if checkpoints else None
        while not self._stop.is_set():
            answer = advance(task._replace(checkpoint=checkpoint))
            if answer.outcome:
                answer.outcome.run = run
            if (checkpoint := answer.checkpoint) is None:
                return answer
            if checkpoints:
                checkpoints.keep(checkpoint)
        raise Stopped
