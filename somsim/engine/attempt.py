"""One run, from its start or its checkpoint to its scores."""

import threading
from collections.abc import Sequence
from contextlib import suppress

from somsim.engine.blame import blaming, under
from somsim.engine.checkpoint import Checkpoints, unpack
from somsim.engine.loop import Recorder, train
from somsim.engine.outcome import Outcome, Run, Scores
from somsim.engine.scenario import Scenario
from somsim.engine.scoring import metric_columns, score
from somsim.engine.training import Training
from somsim.errors import Halt, PluginError, SomsimError
from somsim.network.calibration import with_answers
from somsim.plugin import Listener, Trial
from somsim.signals.found import Found
from somsim.signals.source import Source


def unscored(run: Run, scenario: Scenario, error: Exception | None = None) -> Outcome:
    return Outcome(run, scores=Scores(dict.fromkeys(metric_columns(scenario.metrics))), error=error)


def attempt(
    run: Run,
    scenario: Scenario,
    source: Source,
    listeners: Sequence[Listener],
    stop: threading.Event,
    checkpoints: Checkpoints | None,
    saving: bool,
) -> Outcome:
    """Carry out a run. A failure is part of the outcome."""
    outcome, metrics = unscored(run, scenario), scenario.metrics
    try:
        with under(f"models.{run.model_name}"), blaming(run.model):
            training = _begin(run, source, checkpoints.latest if checkpoints else None)
            recorder = Recorder(scenario.history, training) if scenario.history.points else None
            train(run, training, recorder, listeners, stop, checkpoints)
            outcome.kept = net = training.network()
            outcome.units, outcome.signals = net.layout.size, net.signals
            outcome.streamed = training.streamed
            outcome.seconds, outcome.history = training.seconds, training.history
            outcome.outputs = training.learner.outputs() if saving else {}
        assigned = saving and source.table is not None
        if saving and source.table is not None:
            rows = (
                source.rows
                if source.held_out is None
                else net.rows(source.table, source.rows.threads)
            )
            second = any(metric.needs_runners_up for metric in metrics)
            source.found = Found.of(rows, net.scaled_weights, second)
        outcome.kept = net = with_answers(net, source, hits=assigned)
        if assigned or scenario.clusters:
            net.arrays["clusters"] = net.clusters(scenario.clusters)
        trial = Trial(
            net,
            source.test(training.streamed),
            metrics,
            source.table,
            source.held_out,
            source.found,
        )
        score(trial, metrics, into=outcome.scores)
        with blaming(run.distribution):
            outcome.outputs |= run.distribution.outputs(trial)
    except Halt:
        raise
    except (SomsimError, PluginError) as error:
        outcome.error = error
    return outcome


def _begin(run: Run, source: Source, checkpoint: bytes | None) -> Training:
    if checkpoint:
        # A damaged checkpoint costs only time: from its start, the run ends the same.
        with suppress(Exception):
            training = Training(run.model, source)
            unpack(checkpoint, training)
            return training
    return Training(run.model, source)
