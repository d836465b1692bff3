"""How well the units follow the rows' labels and targets."""

import numpy as np

from somsim.plugin import Metric, Trial, Undefined, majority


class Purity(Metric):
    """The share of labelled rows that carry the commonest label among the rows of their unit."""

    kind = "purity"
    better = "higher"

    def measure(self, trial: Trial) -> float:
        _, classes = trial.classes
        _, votes = majority(trial.winners, classes, trial.row_weights, len(trial.weights))
        return votes.sum() / (_share(trial, classes >= 0, "label") * trial.hits.sum())


class Accuracy(Metric):
    """The share of labelled rows that the network classifies rightly, by what training taught."""

    kind = "accuracy"
    better = "higher"

    def measure(self, trial: Trial) -> float:
        names, classes = trial.classes
        answered, places = trial.answers.classes
        numbers = {name: number for number, name in enumerate(names)}
        guesses = np.array([numbers.get(name, -2) for name in answered])[places[trial.valued]]
        return trial.mean(guesses == classes) / _share(trial, classes >= 0, "label")


class PredictionError(Metric):
    """The root mean squared difference between the rows' targets and the network's predictions."""

    kind = "prediction_error"

    def measure(self, trial: Trial) -> float:
        if trial.targets is None or trial.targets.dtype.kind != "f":
            raise Undefined("the data has no `target` column")
        misses = trial.answers.predictions[trial.valued] - trial.targets
        known = _share(trial, ~np.isnan(misses), "target")
        return (trial.mean(np.nan_to_num(misses) ** 2) / known) ** 0.5


def _share(trial: Trial, known: np.ndarray, what: str) -> float:
    if (share := trial.mean(known)) == 0:
        raise Undefined(f"no row has a {what}")
    return share
