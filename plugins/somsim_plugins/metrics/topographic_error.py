"""Kiviluoto's topographic error."""

from typing import Literal

from somsim.plugin import Metric, Trial


class TopographicError(Metric):
    """The share of signals whose two nearest units are not neighbours."""

    kind = "topographic_error"
    needs_runners_up = True

    neighbours: Literal[4, 8] = 8
    """On a square grid, whether diagonal units count (8) or not (4). Elsewhere edges decide."""

    def measure(self, trial: Trial) -> float:
        trial.require_edges()
        grid, pairs = trial.layout.grid, (trial.winners, trial.runners_up)
        square = grid is not None and not grid.hexagonal and not grid.hamming
        if grid is not None and square and self.neighbours == 8:
            adjacent = grid.offsets(*pairs).max(axis=1) <= 1
            trial.notes.append(f"counting {3 ** len(grid.shape) - 1} neighbours")
        else:
            adjacent = trial.layout.joined(*pairs)
            count = grid and (6 if grid.hexagonal else len(grid.shape) * (2 if square else 1))
            trial.notes.append(f"counting {count} neighbours" if count else "counting edges")
        return trial.mean(~adjacent)
