"""Measuring a network. All metrics share one trial, and so one search."""

import math
import numbers
from collections.abc import Sequence
from typing import Any

from somsim.engine.blame import blaming
from somsim.engine.outcome import Scores
from somsim.errors import PluginError, Undefined
from somsim.network.network import Network
from somsim.plugin import Metric, Table, Trial


def metric_columns(metrics: Sequence[Metric]) -> dict[str, Metric]:
    """Name each metric by its kind, and by its options too where a kind comes more than once."""
    kinds = [metric.kind for metric in metrics]
    columns = {}
    for metric in metrics:
        options = metric.described() if kinds.count(metric.kind) > 1 else {}
        suffix = ",".join(f"{key}={value}" for key, value in options.items() if key != "kind")
        columns[f"{metric.kind}({suffix})" if suffix else metric.kind] = metric
    return columns


def answer_metrics(table: Table) -> list[Metric]:
    """Return the metrics that a table's labels and targets call for."""
    kinds = ["purity", "accuracy"] * (table.labels is not None)
    kinds += ["prediction_error"] * (table.targets is not None)
    return [Metric.parse(kind) for kind in kinds]


def score(trial: Trial, metrics: Sequence[Metric], into: Scores | None = None) -> Scores:
    """Measure by each metric. If one fails, `into` still gets the others before that is raised."""
    scores, faults = into or Scores(), []
    for column, metric in metric_columns(metrics).items():
        trial.notes = []
        try:
            scores.values[column] = _value(metric, trial)
        except Undefined as reason:
            scores.values[column], trial.notes = None, [str(reason)]
        except PluginError as fault:
            faults.append(fault)
        if trial.notes:
            scores.notes[column] = "; ".join(trial.notes)
    if faults:
        raise faults[0]
    return scores


def measure(net: Network, metric: Any, data: Any, options: dict[str, Any]) -> float:
    """Score a network on raw data by one metric, given as in a scenario or as a kind."""
    chosen = Metric.parse({"kind": metric, **options} if options else metric)
    table = net.read(data)
    return _value(chosen, Trial(net, net.rows(table), [chosen], table))


def _value(metric: Metric, trial: Trial) -> float:
    with blaming(metric):
        value = metric.measure(trial)
        if not math.isfinite(value):
            raise ValueError(f"it returned {value}; raise Undefined where there is no value")
    return int(value) if isinstance(value, numbers.Integral) else float(value)
