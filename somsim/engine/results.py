"""The results of a scenario, run by run and in summary."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from somsim.engine.outcome import Outcome, result_rows
from somsim.engine.pairings import Pairing, pairings_of, ranked
from somsim.engine.scenario import Scenario
from somsim.engine.scoring import metric_columns
from somsim.network.network import Network

if TYPE_CHECKING:
    from somsim.engine.experiment import Experiment
    from somsim.views.pictures.picture import Picture


@dataclass(repr=False)
class Results:
    experiment: "Experiment"
    outcomes: list[Outcome]
    folder: Path | None = None

    def __repr__(self) -> str:
        return f"<somsim.Results: {len(self.outcomes)} runs, {len(self.failures)} failed>"

    @property
    def scenario(self) -> Scenario:
        """The scenario that ran, with its seed."""
        return self.experiment.scenario

    @property
    def rows(self) -> list[dict[str, Any]]:
        """A dict for each run, as in results.csv. An undefined value is None."""
        return result_rows(self.outcomes)

    @property
    def networks(self) -> list[Network | None]:
        """The network of each row; None where training failed."""
        return [outcome.network for outcome in self.outcomes]

    @property
    def failures(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.error]

    def failure_lines(self, most: int = 10) -> list[str]:
        """Return a line for each different error, which names the first run that it ended."""
        by_message: dict[str, list[Outcome]] = {}
        for outcome in self.failures:
            by_message.setdefault(str(outcome.error), []).append(outcome)
        lines = [
            f"{first.run}{f' and {len(others):,} more' * bool(others)} failed: {message}"
            for message, (first, *others) in by_message.items()
        ]
        rest = f"{len(self.failures):,} runs failed in all. The column `error` says why."
        return lines[:most] + [rest] * (len(lines) > most)

    def summary(self) -> list[Pairing]:
        """Return the mean and spread of each column, for each pairing."""
        return list(self._pairings)

    @cached_property
    def _pairings(self) -> list[Pairing]:
        return pairings_of(self.outcomes, metric_columns(self.scenario.metrics))

    @property
    def swept(self) -> list[str]:
        """The columns of the swept options."""
        return list(self.experiment.runs[0].swept)

    @property
    def ranked_by(self) -> str | None:
        """The first of the metrics by which one network is better than another."""
        metrics = metric_columns(self.scenario.metrics).items()
        return next((column for column, metric in metrics if metric.better != "neither"), None)

    def ranked(self) -> list[Pairing]:
        """Return the pairings from the best to the worst among their rivals, by `ranked_by`."""
        if (column := self.ranked_by) is None:
            return self.summary()
        return ranked(self._pairings, column, metric_columns(self.scenario.metrics)[column].better)

    @property
    def ranking(self) -> list[dict[str, Any]]:
        """A dict for each pairing, as in summary.csv: its rank, means and standard deviations."""
        rows = []
        for pairing in self.ranked():
            run = pairing.run
            row: dict[str, Any] = {"rank": pairing.rank, "model": run.model_name}
            row |= {"distribution": run.distribution_name, **run.swept}
            row |= {"runs": len(pairing.outcomes), "failed": pairing.failed}
            for column, cell in pairing.cells.items():
                row |= {column: cell.mean, f"{column}_sd": cell.spread}
            rows.append(row)
        return rows

    def picture(self, kind: str = "net", **options: Any) -> "Picture":
        """Return a picture to `save` or take the `numbers` of. The arguments are as in `plot`."""
        from somsim.views.pictures.kinds import results_picture

        return results_picture(self, kind, **options)

    def plot(self, kind: str = "net", ax: Any = None, **options: Any) -> Any:
        """Draw "curves", "comparison", or a network's picture for each pairing; return the axes.

        The options `model`, `distribution` and `repeat` choose among the runs.
        """
        return self.picture(kind, **options).draw(ax)

    def animate(self, path: str | Path, **options: Any) -> None:
        """Write a GIF of the training. The options: `frames`, `model`, `distribution`, `repeat`."""
        from somsim.views.animation import animate

        animate(self.experiment, Path(path), **options)

    def report(self, path: str | Path) -> None:
        """Write the HTML page that `somsim run` leaves in its folder."""
        from somsim.views.report import write_report

        write_report(self, Path(path))

    def _repr_html_(self) -> str:
        from somsim.views.report import results_html

        return results_html(self)
