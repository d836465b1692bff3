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
        if grid is not None and _is_square(trial) and self.neighbours == 8:
            return trial.sum(grid.offsets(*pairs).max(axis=1) > 1)
        return trial.sum(~trial.layout.joined(*pairs))

    def finish(self, tally: float, trial: Trial) -> float:
        grid, square = trial.layout.grid, _is_square(trial)
        if grid is not None and square and self.neighbours == 8:
            count: int | None = 3 ** len(grid.shape) - 1
        else:
            count = grid and (6 if grid.hexagonal else len(grid.shape) * (2 if square else 1))
        trial.notes.append(f"counting {count} neighbours" if count else "counting edges")
        return super().finish(tally, trial)


def _is_square(trial: Trial) -> bool:
    grid = trial.layout.grid
    return grid is not None and not grid.hexagonal and not grid.hamming
