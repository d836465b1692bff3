"""Where each run is carried out: here, in a helper process, or on a cluster."""

import pickle
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from somsim.engine.attempt import attempt, unscored
from somsim.engine.blame import blaming
from somsim.engine.folder import Folder
from somsim.engine.helper import Helper
from somsim.engine.jobs import Jobs
from somsim.engine.loop import Stopped
from somsim.engine.outcome import Outcome, Run
from somsim.engine.remote import Answer, Parcel, Task
from somsim.errors import Halt, PluginError, SomsimError
from somsim.plugin import Listener
from somsim.signals.source import Source

if TYPE_CHECKING:
    from somsim.engine.cluster import Cluster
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
        self._outcomes = dict(folder.outcomes) if folder else {}
        self._firsts = {run.distribution_label: run for run in reversed(experiment.runs)}
        self._parcel, self._packing = lru_cache(4)(self._pack), threading.Lock()
        self._room_here = threading.Semaphore(experiment.jobs)

    def perform(self) -> list[Outcome]:
        experiment, cluster, runs = (
            self._experiment,
            self._experiment.cluster,
            self._experiment.runs,
        )
        for listener in self._listeners:
            listener.planned(runs)
            for outcome in self._outcomes.values():
                listener.finished(outcome)
        helpers = not (cluster or any(listener.follows_every_run for listener in self._listeners))
        count = (experiment.jobs_asked or cluster.jobs) if cluster else experiment.jobs
        jobs = Jobs(self._work, count, self._stop, helpers)
        jobs.do([run for run in runs if run.number not in self._outcomes])
        return [self._outcomes[run.number] for run in runs]

    def _work(self, run: Run, helper: Helper | None) -> bool:
        elsewhere = None
        try:
            if self._experiment.cluster:
                elsewhere = self._on_cluster(run, self._experiment.cluster)
            elif helper and helper.usable:
                elsewhere = self._helped(run, helper)
            outcome = elsewhere or self._here(run)
        except Halt:
            raise
        except (SomsimError, PluginError) as error:
            outcome = self._written(unscored(run, self._experiment.scenario, error), None)
        self._outcomes[run.number] = outcome
        for listener in self._listeners:
            listener.finished(outcome)
        return elsewhere is None

    def _written(self, outcome: Outcome, source: Source | None) -> Outcome:
        if self._folder:
            self._folder.write_run(outcome, source)
        return outcome

    def _here(self, run: Run) -> Outcome:
        experiment, folder = self._experiment, self._folder
        with self._room_here:
            source = experiment.source(run)
            source.use_threads(max(1, experiment.threads // experiment.jobs))
            checkpoints = folder.checkpoints(run) if folder else None
            outcome = attempt(
                run,
                experiment.scenario,
                source,
                self._listeners,
                self._stop,
                checkpoints,
                bool(folder),
            )
            return self._written(outcome, source)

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
        if answer and answer.outcome and answer.entry and folder:
            folder.enter(answer.outcome, answer.entry)
        return answer.outcome if answer else None

    def _on_cluster(self, run: Run, cluster: "Cluster") -> Outcome | None:
        with blaming(run.model):
            if (packed := self._packed(run)) is None:
                return None
            parcel, held = packed
            task = parcel.task(run, bool(self._folder), None)
            answer = self._in_slices(run, task, partial(cluster.advance, held, self._stop))
        assert answer and answer.outcome
        with self._room_here:
            source = self._experiment.source(run) if self._folder else None
            return self._written(answer.outcome, source)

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

    def _in_slices(
        self, run: Run, task: Task, advance: Callable[[Task], Answer | None]
    ) -> Answer | None:
        checkpoints = self._folder.checkpoints(run) if self._folder else None
        answer = Answer(checkpoints.latest if checkpoints else None)
        while answer.outcome is None:
            if self._stop.is_set():
                raise Stopped
            if (reply := advance(task._replace(checkpoint=answer.checkpoint))) is None:
                return None
            answer = reply
            if checkpoints and answer.checkpoint:
                checkpoints.keep(answer.checkpoint)
        answer.outcome.run = run
        return answer
