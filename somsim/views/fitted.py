"""What `fit` and `score` tell someone who brought a table."""

from collections.abc import Iterator

from somsim.engine.outcome import Scores
from somsim.engine.results import Results
from somsim.network.network import Network
from somsim.plugin import Trial
from somsim.views.wording import inline, number

_MOST_NAMES = 40
_ROLES = {"id": "Id", "label": "Label", "target": "Target", "row_weights": "Row weights"}


def choices(results: Results) -> Iterator[str]:
    """Say which columns played which part, and what was chosen from the data."""
    outcome = results.outcomes[0]
    if (net := outcome.network) is None or len({o.run.model_label for o in results.outcomes}) > 1:
        return
    source = results.experiment.source(outcome.run)
    if table := source.table:
        yield f"Trained on: {_names(table.columns)}"
        yield from (f"{_ROLES.get(role, role)}: {name}" for role, name in table.roles.items())
        if table.carried:
            yield f"Carried along: {_names(list(table.carried))}"
    options = {k: inline(v) for k, v in net.model.items() if k not in ("kind", "topology")}
    yield f"Network: {net.model['kind']}, {_size(net)}"
    short = (f"{key} = {text}" for key, text in options.items() if len(text) < 200)
    yield f"Options: {', '.join(short)}"
    yield f"Training: {net.signals:,} signals, {number(net.signals / source.rows.count)} epochs"
    if "clusters" in net.arrays:
        chosen = "" if results.scenario.clusters else " (ask for another number with --clusters)"
        yield f"Clusters: {net.clusters().max() + 1:,}{chosen}"


def tries(errors: list[float]) -> str:
    return (
        f"Kept the best of {len(errors):,} seeds: quantization error {number(min(errors))} "
        f"on the training rows, the worst {number(max(errors))}"
    )


def places(results: Results) -> Iterator[str]:
    """Say where the two files lie that most people came for."""
    if results.folder and len(results.outcomes) == 1 and (path := results.outcomes[0].path):
        network = results.folder / path
        yield f"Row by row: {network.with_name('assignment.csv')}"
        yield f"Network, for `somsim apply`: {network}"


def score_lines(trial: Trial, scores: Scores) -> Iterator[str]:
    rows, scaling = trial.count, trial.net.scaling
    space = "the data's own units" if scaling.is_identity else f"the training space ({scaling})"
    yield f"{rows:,} rows on {_size(trial.net)}, measured in {space}"
    if rows < trial.rows.count:
        yield f"Rows with no values, which are left out: {trial.rows.count - rows:,}"
    yield from trial.table.notes if trial.table else ()
    width = max(map(len, scores.values))
    for column, value in scores.values.items():
        note = f"  ({scores.notes[column]})" if column in scores.notes else ""
        yield f"{column:<{width}}  {'-' if value is None else number(value, 7)}{note}"


def _size(net: Network) -> str:
    layout = net.layout
    if layout.grid is None or layout.grid.hamming:
        return f"{layout.size:,} units"
    return f"a {layout.kind} of {' x '.join(map(str, layout.grid.shape))} ({layout.size:,} units)"


def _names(names: list[str]) -> str:
    more = len(names) - _MOST_NAMES
    return ", ".join(names[:_MOST_NAMES]) + (f" and {more:,} more" if more > 0 else "")
