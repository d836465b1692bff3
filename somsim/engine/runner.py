"""One run, from its start or its checkpoint to its scores."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from somsim.blas import serial_blas
from somsim.engine.blame import blaming, blaming_entry
from somsim.engine.checkpoint import Checkpoints, unpack
from somsim.engine.history import Recorder
from somsim.engine.loop import train
from somsim.engine.outcome import Outcome, Run, Scores
from somsim.engine.scenario import Scenario
from somsim.engine.scoring import metric_columns, score
from somsim.engine.training import Training
from somsim.errors import Halt, PluginError, SomsimError
from somsim.network.calibration import with_answers
from somsim.network.network import Network
from somsim.plugin import Listener, Trial
from somsim.signals.found import Found
from somsim.signals.source import Source


@dataclass
class Runner:
    """Carries out the runs of a scenario in this process."""

    scenario: Scenario
    saving: bool
    """Whether their files will be written, which call for outputs and each row's answers."""
    listeners: Sequence[Listener] = ()
    stop: threading.Event = field(default_factory=threading.Event)

    def carry_out(
        self, run: Run, open_source: Callable[[Run], Source], checkpoints: Checkpoints | None
    ) -> tuple[Outcome, Source | None]:
        """Return what came of a run, a failure included, and its signals if they could be had."""
        outcome, source = self.blank(run), None
        with noting_failure(outcome), serial_blas():
            source = open_source(run)
            with blaming_entry(run.model_name, run.model):
                net = self._train(outcome, source, checkpoints)
            outcome.kept = net = self._with_answers(net, source)
            self._score(outcome, net, source)
        return outcome, source

    def blank(self, run: Run) -> Outcome:
        return Outcome(run, scores=Scores(dict.fromkeys(metric_columns(self.scenario.metrics))))

    def _train(self, outcome: Outcome, source: Source, checkpoints: Checkpoints | None) -> Network:
        run, history = outcome.run, self.scenario.history
        training = _begin(run, source, checkpoints.latest if checkpoints else None)
        recorder = Recorder(history, training) if history.points else None
        train(run, training, recorder, self.listeners, self.stop, checkpoints)
        outcome.kept = net = training.network()
        outcome.units, outcome.signals = net.layout.size, net.signals
        outcome.streamed, outcome.seconds = training.streamed, training.seconds
        outcome.history = training.history
        outcome.outputs = training.learner.outputs() if self.saving else {}
        return net

    def _with_answers(self, net: Network, source: Source) -> Network:
        table = source.table if self.saving else None
        if table is not None:
            # One search of all rows serves the labels, the metrics and the assignment.
            rows = source.rows if source.held_out is None else net.rows(table, source.rows.threads)
            second = any(metric.needs_runners_up for metric in self.scenario.metrics)
            source.found = Found.of(rows, net.scaled_weights, second)
        net = with_answers(net, source, hits=table is not None)
        if table is not None or self.scenario.clusters:
            net.arrays["clusters"] = net.clusters(self.scenario.clusters)
        return net

    def _score(self, outcome: Outcome, net: Network, source: Source) -> None:
        metrics, rows = self.scenario.metrics, source.test(outcome.streamed)
        trial = Trial(net, rows, metrics, source.table, source.held_out, source.found)
        score(trial, metrics, into=outcome.scores)
        with blaming(outcome.run.distribution):
            outcome.outputs |= outcome.run.distribution.outputs(trial)


@contextmanager
def noting_failure(outcome: Outcome) -> Iterator[None]:
    """Keep a mistake or a plugin's fault to the one run."""
    try:
        yield
    except Halt:
        raise
    except (SomsimError, PluginError) as error:
        outcome.error = error


def _begin(run: Run, source: Source, checkpoint: bytes | None) -> Training:
    if checkpoint:
        # A damaged checkpoint costs only time: from its start, the run ends the same.
        with suppress(Exception):
            training = Training(run.model, source)
            unpack(checkpoint, training)
            return training
    return Training(run.model, source)
