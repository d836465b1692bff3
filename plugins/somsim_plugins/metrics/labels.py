"""How well the units follow the rows' labels and targets."""

import numpy as np

from somsim.plugin import Tallied, Trial, Undefined, Votes


class Purity(Tallied):
    """The share of labelled rows that carry the commonest label among the rows of their unit."""

    kind = "purity"
    better = "higher"

    def tally(self, trial: Trial) -> Votes:
        return Votes(trial.winners, trial.classes[1], trial.row_weights, len(trial.weights))

    def finish(self, tally: Votes, trial: Trial) -> float:
        return _mean(tally.majority()[1].sum(), tally.counts.sum(), "label")


class Accuracy(Tallied):
    """The share of labelled rows that the network classifies rightly, by what training taught."""

    kind = "accuracy"
    better = "higher"

    def tally(self, trial: Trial) -> np.ndarray:
        names, classes = trial.classes
        answered, places = trial.answers.classes
        numbers = {name: number for number, name in enumerate(names)}
        guesses = np.array([numbers.get(name, -2) for name in answered])[places[trial.valued]]
        return np.array([trial.sum(guesses == classes), trial.sum(classes >= 0)])

    def finish(self, tally: np.ndarray, trial: Trial) -> float:
        return _mean(tally[0], tally[1], "label")


class PredictionError(Tallied):
    """The root mean squared difference between the rows' targets and the network's predictions."""

    kind = "prediction_error"

    def tally(self, trial: Trial) -> np.ndarray:
        if trial.targets is None or trial.targets.dtype.kind != "f":
            raise Undefined("the data has no `target` column")
        misses = trial.answers.predictions[trial.valued] - trial.targets
        return np.array([trial.sum(np.nan_to_num(misses) ** 2), trial.sum(~np.isnan(misses))])

    def finish(self, tally: np.ndarray, trial: Trial) -> float:
        return _mean(tally[0], tally[1], "target") ** 0.5


def _mean(total: float, rows: float, what: str) -> float:
    if rows == 0:
        raise Undefined(f"no row has a {what}")
    return total / rows
