"""Kiviluoto's topographic error."""

from typing import Literal

from somsim.plugin import Tallied, Trial


class TopographicError(Tallied):
    """The share of signals whose two nearest units are not neighbours."""

    kind = "topographic_error"
    needs_runners_up = True

    neighbours: Literal[4, 8] = 8
    """On a square grid, whether diagonal units count (8) or not (4). Elsewhere edges decide."""

    def tally(self, trial: Trial) -> float:
        trial.require_edges()
        grid, pairs = trial.layout.grid, (trial.winners, trial.runners_up)
        if grid is not None and grid.square and self.neighbours == 8:
            return trial.sum(grid.steps(*pairs) > 1)
        return trial.sum(~trial.layout.joined(*pairs))

    def finish(self, tally: float, trial: Trial) -> float:
        grid = trial.layout.grid
        if grid is None:
            trial.notes.append("counting edges")
        else:
            axes = len(grid.shape)
            square = 3**axes - 1 if self.neighbours == 8 else 2 * axes
            count = square if grid.square else 6 if grid.hexagonal else axes
            trial.notes.append(f"counting {count} neighbours")
        return super().finish(tally, trial)
