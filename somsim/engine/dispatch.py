"""Where each run is carried out: here, in a helper process, or on a cluster."""

import pickle
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from somsim.engine.attempt import attempt, unscored
from somsim.engine.folder import Folder
from somsim.engine.helper import Helper
from somsim.engine.jobs import Jobs
from somsim.engine.loop import Stopped
from somsim.engine.outcome import Outcome, Run
from somsim.engine.remote import Answer, Parcel, Task
from somsim.errors import PluginError, SomsimError
from somsim.plugin import Listener

if TYPE_CHECKING:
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
        self._parcel = lru_cache(2)(self._pack)

    def perform(self) -> list[Outcome]:
        runs = self._experiment.runs
        for listener in self._listeners:
            listener.planned(runs)
            for outcome in self._outcomes.values():
                listener.finished(outcome)
        helpers = not any(listener.follows_every_run for listener in self._listeners)
        jobs = Jobs(self._work, self._experiment.jobs, self._stop, helpers)
        jobs.do([run for run in runs if run.number not in self._outcomes])
        return [self._outcomes[run.number] for run in runs]

    def _work(self, run: Run, helper: Helper | None) -> bool:
        helped = self._helped(run, helper) if helper and helper.usable else None
        outcome = self._outcomes[run.number] = helped or self._here(run)
        for listener in self._listeners:
            listener.finished(outcome)
        return helped is None

    def _here(self, run: Run) -> Outcome:
        experiment, folder, source = self._experiment, self._folder, None
        try:
            source = experiment.source(run)
        except (SomsimError, PluginError) as error:
            outcome = unscored(run, experiment.scenario, error)
        else:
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
        if folder:
            folder.write_run(outcome, source)
        return outcome

    def _helped(self, run: Run, helper: Helper) -> Outcome | None:
        folder = self._folder
        try:
            parcel = self._parcel(run.distribution_label)
            task = parcel.task(run, bool(folder), folder.path.absolute() if folder else None)
        except Exception:  # too large, or not to be pickled
            helper.usable = False
            return None
        answer = self._in_slices(run, task, partial(helper.advance, parcel))
        if answer and answer.outcome and answer.entry and folder:
            folder.enter(answer.outcome, answer.entry)
        return answer.outcome if answer else None

    def _pack(self, label: str) -> Parcel:
        run = self._firsts[label]
        table = self._experiment.source(run).table
        if table is not None and len(table.values) * len(table.columns) > _HELPERS_VALUES:
            raise MemoryError
        return Parcel(self._experiment.scenario, run.distribution, table, pickle.dumps)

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
