"""The cost of searching and decoding by the tree of codebooks."""

from typing import Annotated

import numpy as np

from somsim.plugin import Metric, Range, Trial


class TreeSearchError(Metric):
    """The mean squared error of coding each signal by one comparison a bit."""

    kind = "tree_search_error"

    bits: Annotated[int, Range(0, 24)] | None = None
    """Decode from only the first so many bits, as in progressive transmission."""

    def measure(self, trial: Trial) -> float:
        units, errors = trial.net.tree.descend(trial.rows, self.bits)
        return trial.mean(errors[np.flatnonzero(units >= 0)])
