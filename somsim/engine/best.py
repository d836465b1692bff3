"""Keeping the best of several seeds, by the error on the training rows alone."""

import numbers
from typing import Any, NamedTuple

import numpy as np

from somsim.engine.experiment import Experiment
from somsim.engine.scenario import History, Scenario
from somsim.errors import SomsimError
from somsim.network.network import Network
from somsim.plugin import Dataset, Trial
from somsim.signals.seeds import new_seed, repeat_seed

MAX_TRIES = 10_000


class Best(NamedTuple):
    experiment: Experiment
    """Trains the best network again, and nothing else."""
    network: Network
    errors: list[float]
    """The quantization error of each try."""


def best_seed(
    scenario: Scenario, tries: int, threads: int | None = None, client: Any = None
) -> Best:
    """Train a scenario's one run under several seeds. The first try is the run as it is."""
    if not isinstance(tries, numbers.Integral) or not 1 <= tries <= MAX_TRIES:
        raise SomsimError(f"best_of: must be a whole number from 1 to {MAX_TRIES:,}, not {tries!r}")
    if scenario.seed is None:
        scenario = scenario.replace(seed=new_seed())
    experiment = Experiment(_with_one_holdout(scenario), None, threads, client)
    if len(experiment.runs) > 1:
        raise SomsimError("best_of: chooses among seeds, so it takes neither repeats nor a sweep")
    experiment.check()
    errors: list[float] = []
    for number in range(tries):
        scenario = _try(experiment.scenario, number)
        quiet = {"metrics": [], "history": History(points=0, metrics=[]), "observers": []}
        unscored = experiment.rescheduled(scenario.replace(**quiet))
        [outcome] = unscored.perform().outcomes
        if outcome.error or outcome.network is None:
            raise outcome.error or AssertionError
        trial = Trial(outcome.network, unscored.source(outcome.run).rows)
        errors.append(trial.mean(np.sqrt(trial.errors)))
        if np.argmin(errors) == number:
            best = Best(experiment.rescheduled(scenario), outcome.network, errors)
    return best


def _with_one_holdout(scenario: Scenario) -> Scenario:
    """Were each seed to draw its own, one seed's holdout would be another's training rows."""
    [(name, data)] = scenario.distributions.items()
    if not isinstance(data, Dataset) or not data.holdout or data.holdout_seed is not None:
        return scenario
    return scenario.replace(distributions={name: data.replace(holdout_seed=scenario.seed)})


def _try(scenario: Scenario, number: int) -> Scenario:
    assert scenario.seed is not None
    models = {name: m.at_random() if number else m for name, m in scenario.models.items()}
    return scenario.replace(seed=repeat_seed(scenario.seed, number), models=models)
