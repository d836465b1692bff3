"""A scenario with its data opened: its runs, and how each is carried out."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import product

from somsim.engine.blame import blaming, under
from somsim.engine.folder import Folder
from somsim.engine.interrupts import stoppable
from somsim.engine.loop import Recorder, Stopped, train
from somsim.engine.outcome import Outcome, Run, Scores
from somsim.engine.results import Results
from somsim.engine.scenario import Scenario
from somsim.engine.scoring import metric_columns, score
from somsim.engine.training import Training
from somsim.errors import PluginError, SomsimError
from somsim.kernels.threads import thread_count
from somsim.network.calibration import with_answers
from somsim.plugin import Listener, Model, Setup, Trial
from somsim.signals.seeds import new_seed, repeat_seed
from somsim.signals.source import Source


class Experiment:
    """The runs of a scenario. `jobs` of them go at once, and share `threads` between them."""

    def __init__(
        self, scenario: Scenario, jobs: int | None = None, threads: int | None = None
    ) -> None:
        seed = new_seed() if scenario.seed is None else scenario.seed
        self.scenario = scenario.replace(seed=seed)
        plan = product(scenario.distributions, range(scenario.repeats), scenario.models)
        self.runs = [
            Run(
                number,
                model,
                distribution,
                repeat,
                repeat_seed(seed, repeat),
                scenario.models[model],
                scenario.distributions[distribution],
            )
            for number, (distribution, repeat, model) in enumerate(plan)
        ]
        if jobs is not None and jobs < 1:
            raise SomsimError(f"jobs: must be at least 1, not {jobs}")
        threads = thread_count(threads)
        self.jobs = min(jobs or threads, len(self.runs))
        self._sources = {}
        for name, distribution in scenario.distributions.items():
            with under(f"distributions.{name}"), blaming(distribution):
                share = max(1, threads // self.jobs)
                self._sources[name] = distribution.open(scenario.test_signals, share)

    def source(self, run: Run) -> Source:
        with under(f"distributions.{run.distribution_name}"), blaming(run.distribution):
            return self._sources[run.distribution_name](run.seed)

    def check(self) -> list[tuple[Run, Model]]:
        """Fit each model's options to each distribution, so that mistakes show before any work.

        A plugin's own fault is left for its runs to report.
        """
        checked = []
        for run in self.runs:
            if run.repeat == 0:
                try:
                    source = self.source(run)
                    with under(f"models.{run.model_name}"), blaming(run.model):
                        checked.append((run, run.model.resolve(Setup(source))))
                except PluginError:
                    continue
        return checked

    def perform(self, folder: Folder | None = None, listeners: Sequence[Listener] = ()) -> Results:
        """Carry out every run. One that fails does not cost the others."""
        listeners = [*listeners, *(observer.listener() for observer in self.scenario.observers)]
        for listener in listeners:
            listener.planned(self.runs)
        outcomes: list[Outcome] = []

        def work(run: Run) -> None:
            outcome = self._attempt(run, folder, listeners, stop)
            outcomes.append(outcome)
            for listener in listeners:
                listener.finished(outcome)

        try:
            with stoppable() as stop:
                _in_parallel(work, self.runs, self.jobs, stop)
        finally:
            outcomes.sort(key=lambda outcome: outcome.run.number)
            results = Results(self, outcomes, folder.path if folder else None)
            if folder:
                folder.write_results(results.rows)
        return results

    def _attempt(
        self, run: Run, folder: Folder | None, listeners: Sequence[Listener], stop: threading.Event
    ) -> Outcome:
        if stop.is_set():
            raise Stopped
        metrics, history = self.scenario.metrics, self.scenario.history
        outcome = Outcome(run, scores=Scores(dict.fromkeys(metric_columns(metrics))))
        try:
            source = self.source(run)
            with under(f"models.{run.model_name}"), blaming(run.model):
                training = Training(run.model, source)
                recorder = Recorder(history, training) if history.points else None
                train(run, training, recorder, listeners, stop)
                outcome.network, outcome.seconds = training.network(), training.seconds
                outcome.history = recorder.points if recorder else []
                outcome.outputs = training.learner.outputs() if folder else {}
            assigned = bool(folder and source.table)
            net = outcome.network = with_answers(outcome.network, source, hits=assigned)
            if assigned or self.scenario.clusters:
                net.arrays["clusters"] = net.clusters(self.scenario.clusters)
            test = source.test(training.streamed)
            trial = Trial(net, test, metrics, source.table, source.held_out)
            outcome.scores = score(trial, metrics)
            with blaming(run.distribution):
                outcome.outputs |= run.distribution.outputs(trial)
        except (SomsimError, PluginError) as error:
            outcome.error = error
        if folder and outcome.network:
            outcome.path = folder.write_run(outcome, source)
        return outcome


def _in_parallel(
    work: Callable[[Run], None], runs: list[Run], jobs: int, stop: threading.Event
) -> None:
    if jobs == 1:
        for run in runs:
            work(run)
        return
    with ThreadPoolExecutor(jobs, "somsim-run") as pool:
        try:
            list(pool.map(work, runs))
        except BaseException:
            stop.set()
            raise
