"""Which runs of a scenario stand for it in pictures."""

from dataclasses import replace
from typing import Any

import numpy as np

from somsim.engine.outcome import Outcome, Run
from somsim.engine.pairings import Pairing
from somsim.engine.results import Results
from somsim.engine.scoring import metric_columns
from somsim.errors import SomsimError, suggestion
from somsim.views.subject import Subject


class Selection:
    """The pairings of some results, or of one model, distribution or repeat among them."""

    def __init__(
        self,
        results: Results,
        model: str | None = None,
        distribution: str | None = None,
        repeat: int | None = None,
    ) -> None:
        runs = chosen_runs([o.run for o in results.outcomes], model, distribution, repeat)
        if len(runs) < len(results.outcomes):
            numbers = {run.number for run in runs}
            outcomes = [o for o in results.outcomes if o.run.number in numbers]
            results = replace(results, outcomes=outcomes)
        self.experiment, self.pairings = results.experiment, results.summary()
        self._ranks = {pairing.run.number: pairing.rank for pairing in results.ranked()}
        self.metrics = metric_columns(results.scenario.metrics)
        self.curves = list(metric_columns(results.scenario.history.metrics))
        self.several_distributions = len({p.distribution for p in self.pairings}) > 1

    def by_distribution(self, most: int) -> tuple[list[list[Pairing]], list[str]]:
        """Return the pairings of so many distributions, and a note if there are more."""
        groups: dict[str, list[Pairing]] = {}
        for pairing in self.pairings:
            groups.setdefault(pairing.distribution, []).append(pairing)
        if len(groups) <= most:
            return list(groups.values()), []
        leading = sorted(groups.values(), key=lambda group: min(map(self._rank, group)))[:most]
        return leading, [f"Only {most} of {len(groups):,} distributions are shown."]

    def best(self, rivals: list[Pairing], most: int) -> list[Pairing]:
        """Return all as they come, or if they are too many the best ones, the very best first."""
        if len(rivals) <= most:
            return rivals
        return sorted(rivals, key=self._rank)[:most]

    def _rank(self, pairing: Pairing) -> float:
        return self._ranks[pairing.run.number] or np.inf

    def leading(self, most: int) -> tuple[list[Pairing], list[str]]:
        """Return at most so many pairings, and a note on those that are left out."""
        groups, _ = self.by_distribution(most)
        shown = [pairing for group in groups for pairing in self.best(group, most // len(groups))]
        note = f"Of {len(self.pairings):,} pairings, the {len(shown)} that lead are shown."
        return shown, [note] * (len(shown) < len(self.pairings))

    def title(self, pairing: Pairing) -> str:
        if self.several_distributions:
            return f"{pairing.model} on {pairing.distribution}"
        return pairing.model

    def subject(self, outcome: Outcome) -> Subject | None:
        """Return a run's network with its data, if that is still there; None if it failed."""
        if (net := outcome.network) is None:
            return None
        try:
            source = self.experiment.source(outcome.run)
        except SomsimError:
            return Subject(net)
        columns = source.table.columns if source.table and net.columns else None
        same = (source.dim, columns) == (net.dim, net.columns)
        return Subject(net, source if same else None, outcome.streamed)

    @staticmethod
    def naming(outcome: Outcome) -> dict[str, Any]:
        run = outcome.run
        names = {"model": run.model_label, "distribution": run.distribution_label}
        return names | {"repeat": run.repeat}


def representative(pairing: Pairing) -> Outcome:
    """Return the repeat whose metrics lie nearest to their medians: neither best nor worst."""
    outcomes = [outcome for outcome in pairing.outcomes if not outcome.error] or pairing.outcomes
    values = np.array([list(outcome.scores.values.values()) for outcome in outcomes], np.float64)
    values = values[:, ~np.isnan(values).any(axis=0)]
    off = np.abs(values - np.median(values, axis=0))
    return outcomes[int((off / (off.mean(axis=0) + 1e-300)).sum(axis=1).argmin())]


def chosen_runs(
    runs: list[Run], model: str | None, distribution: str | None, repeat: int | None
) -> list[Run]:
    """Keep the runs with these names, or in a sweep these labels, and this repeat."""
    for role, name in (("model", model), ("distribution", distribution)):
        if name is not None:
            names = [{getattr(r, f"{role}_name"), getattr(r, f"{role}_label")} for r in runs]
            if name not in (known := set().union(*names)):
                raise SomsimError(f"there is no {role} {name!r}. {suggestion(name, known)}")
            runs = [run for run, own in zip(runs, names, strict=True) if name in own]
    if not runs:
        raise SomsimError("no run has finished yet")
    if repeat is not None and repeat not in (repeats := {run.repeat for run in runs}):
        raise SomsimError(f"there is no repeat {repeat}. They are numbered 0 to {max(repeats)}.")
    return [run for run in runs if repeat in (None, run.repeat)]
