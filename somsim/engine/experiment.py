"""A scenario with its data opened: its runs, and the order in which they are carried out."""

import threading
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from somsim.engine.blame import blaming, blaming_entry
from somsim.engine.executors.dispatch import Dispatch
from somsim.engine.guard import Guard
from somsim.engine.interrupts import stoppable
from somsim.engine.outcome import Run
from somsim.engine.output import inputs
from somsim.engine.output.folder import Folder
from somsim.engine.plan import plan
from somsim.engine.results import Results
from somsim.engine.scenario import Scenario
from somsim.errors import PluginError, SomsimError
from somsim.kernels.threads import thread_count
from somsim.network.clusters import check_cluster_count
from somsim.plugin import Dataset, Listener, Model, Setup
from somsim.signals.seeds import new_seed
from somsim.signals.source import Source

if TYPE_CHECKING:
    from somsim.engine.executors.cluster import Cluster

# Besides one for each name, this many variants of swept distributions stay open.
_SPARE_VARIANTS = 4


class Experiment:
    """The runs of a scenario. `jobs` of them go at once, and share `threads` between them.

    With a Dask `client` its workers do the training.
    """

    def __init__(
        self,
        scenario: Scenario,
        jobs: int | None = None,
        threads: int | None = None,
        client: Any = None,
    ) -> None:
        if jobs is not None and jobs < 1:
            raise SomsimError(f"jobs: must be at least 1, not {jobs}")
        self.threads = thread_count(threads)
        self.cluster: Cluster | None = None
        if client is not None:
            from somsim.engine.executors import cluster

            self.cluster = cluster.Cluster(client)
        self.jobs_asked = jobs
        self._schedule(scenario)
        self._distributions = {run.distribution_label: run.distribution for run in self.runs}
        self._opened = lru_cache(len(scenario.distributions) + _SPARE_VARIANTS)(self._open)
        self._opening = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        """Let results travel between processes. A copy opens its data anew, on no cluster."""
        return Experiment, (self.scenario, self.jobs_asked, self.threads)

    def _schedule(self, scenario: Scenario) -> None:
        self.scenario = scenario if scenario.seed is not None else scenario.replace(seed=new_seed())
        self.runs = plan(self.scenario)
        self.jobs = min(self.jobs_asked or self.threads, len(self.runs))

    def rescheduled(self, scenario: Scenario) -> "Experiment":
        """Return the runs of another scenario of the same distributions, which stay open."""
        other = object.__new__(Experiment)
        vars(other).update(vars(self))
        other._schedule(scenario)
        return other

    def _open(self, label: str) -> Callable[[int], Source] | Exception:
        distribution = self._distributions[label]
        try:
            with blaming(distribution):
                if self.cluster and isinstance(distribution, Dataset):
                    with self.cluster.workers.client.as_current():
                        table = self.cluster.placed(distribution.read(), len(self.runs))
                    return distribution.open_table(table, self.threads)
                return distribution.open(self.scenario.test_signals, self.threads)
        except (SomsimError, PluginError) as error:
            return error

    def source(self, run: Run) -> Source:
        """Return the signals of a run. Its data is read once for all models and repeats."""
        with self._opening:
            opened = self._opened(run.distribution_label)
        with blaming_entry(run.distribution_name, run.distribution):
            if isinstance(opened, Exception):
                raise opened.with_traceback(None)
            return opened(run.seed)

    def check(self, every: bool = False) -> list[tuple[Run, Model]]:
        """Fit each model's options to each distribution, so that mistakes show before any work.

        Of a sweep one variant must fit, or with `every` all. Whatever else is wrong, such as a
        plugin's own fault, is left for the runs to report.
        """
        checked = []
        mistakes: dict[tuple[str, str], SomsimError] = {}
        passed = set()
        for run in self.runs:
            pairing = run.model_name, run.distribution_name
            if run.repeat or (pairing in passed and not every):
                continue
            try:
                with suppress(PluginError):
                    source = self.source(run)
                    with blaming_entry(run.model_name, run.model):
                        model = run.model.resolve(Setup(source))
                        units = model.most_units() if self.scenario.clusters else None
                    if units and self.scenario.clusters:
                        check_cluster_count(self.scenario.clusters, units)
                    checked.append((run, model))
                passed.add(pairing)
            except SomsimError as error:
                if every or not run.swept:
                    raise
                mistakes.setdefault(pairing, error)
        for pairing, mistake in mistakes.items():
            if pairing not in passed:
                raise mistake
        return checked

    def perform(self, folder: Folder | None = None, listeners: Sequence[Listener] = ()) -> Results:
        """Carry out every run that the folder does not hold. A failure costs no other run."""
        listeners = [*listeners, *map(Guard, self.scenario.observers)]
        with folder or nullcontext():
            if folder:
                folder.begin(self.runs, self._fingerprints())
            with stoppable(saving=bool(folder)) as stop:
                outcomes = Dispatch(self, folder, listeners, stop).perform()
                results = Results(self, outcomes, folder.path if folder else None)
                if folder:
                    folder.write_summary(results.ranking)
        return results

    def _fingerprints(self) -> dict[str, str]:
        found = inputs.of_paths(self.scenario)
        for run in {run.distribution_label: run for run in self.runs if not run.repeat}.values():
            data = run.distribution
            if isinstance(data, Dataset) and not any(inputs.input_paths(data)):
                with suppress(SomsimError, PluginError):
                    table = self.source(run).table
                    assert table is not None
                    found[f"distributions.{run.distribution_label}"] = inputs.of_table(table)
        return found
