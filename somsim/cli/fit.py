"""somsim fit"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from somsim.cli.arguments import (
    Clusters,
    Data,
    Json,
    Label,
    Out,
    Plugins,
    Scheduler,
    Target,
    explaining_table_options,
)
from somsim.cli.run import perform, prepare, show
from somsim.cli.shown import Dashboard, Report, Shown, Watch
from somsim.errors import SomsimError

if TYPE_CHECKING:
    from somsim.engine.experiment import Experiment
    from somsim.engine.scenario import Scenario

_SET = (
    "Change an option, as in model.topology=hex or data.holdout=0.2. "
    "`somsim list kfm` and `somsim list file` show them all."
)


@explaining_table_options()
def fit(
    data: Data,
    model: Annotated[str, Option(metavar="KIND", help="See `somsim list`.")] = "kfm",
    out: Out = None,
    settings: Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help=_SET)] = None,
    label: Label = None,
    target: Target = None,
    ignore: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="A column not to train on. May be repeated."),
    ] = None,
    clusters: Clusters = None,
    seed: Annotated[int | None, Option(help="[default: drawn and recorded]")] = None,
    best_of: Annotated[
        int, Option(metavar="N", help="Try N seeds, and keep the one that fits the rows best.")
    ] = 1,
    start: Annotated[
        Path | None,
        Option("--continue", metavar="NETWORK", help="Train a saved network further."),
    ] = None,
    plugins: Plugins = None,
    as_json: Json = False,
    scheduler: Scheduler = None,
    dashboard: Dashboard = True,
    watch: Watch = False,
    report: Report = True,
) -> None:
    """Train a network on a table, with a size and schedule that suit it."""
    from somsim.engine.best import best_seed
    from somsim.engine.experiment import Experiment
    from somsim.signals.cluster.workers import connected
    from somsim.views.fitted import choices, places, tries
    from somsim.views.terminal import say

    if data.suffix.lower() == ".toml":
        raise SomsimError(f"{data} is a scenario, not a table. Use `somsim run` for it.")
    prepare(out)
    table = {"kind": "file", "path": data, "label": label, "target": target, "ignore": ignore}
    given = {
        "title": data.name,
        "seed": seed,
        "clusters": clusters,
        "distributions": {"data": table},
    }
    options: dict[str, Any] = {"kind": model}
    if start is not None:
        if model != "kfm":
            raise SomsimError("--continue goes on with the saved network. Leave out --model.")
        options = {"kind": "continued", "network": start}
        table |= {"kind": "new_rows", "network": start}
    with connected(scheduler) as client:
        with _as_typed(options["kind"]):
            scenario = _scenario(given, options, settings or [], plugins or [])
            if best_of == 1:
                experiment = Experiment(scenario, client=client)
                experiment.check()
            else:
                experiment, _, errors = best_seed(scenario, best_of, client=client)
                say(tries(errors), stderr=as_json)
            experiment = _with_metrics_for_answers(experiment)
        shown = Shown(dashboard, watch, report)
        results = perform(experiment, out, data.stem, shown, plugins=plugins or ())
        for line in choices(results):
            say(line, stderr=as_json)
        show(results, as_json)
        for line in places(results):
            say(line, stderr=as_json)


def _scenario(
    given: dict[str, Any], model: dict[str, Any], settings: list[str], plugins: list[Path]
) -> "Scenario":
    from somsim.engine.loading import load_scenario
    from somsim.engine.scenario import Scenario
    from somsim.plugin.registry import Registry

    kind = model["kind"]
    tables = {"model": f"models.{json.dumps(kind)}", "data": "distributions.data"}
    general = set(Scenario.model_fields) - {"models", "distributions"}
    spelt_out = []
    for setting in settings:
        first, rest = re.split(r"(?=[.=])|$", setting.strip(), maxsplit=1)
        first = first.strip()
        if first not in general and not (first in tables and rest.startswith(".")):
            raise SomsimError(
                f"--set {setting}: start the key with model. or data., "
                "as in model.epochs=50 or data.label=species"
            )
        spelt_out.append(tables.get(first, first) + rest)
    return load_scenario(given | {"models": {kind: model}}, spelt_out, Registry(plugins))


@contextmanager
def _as_typed(kind: str) -> Iterator[None]:
    """Name a mistaken option by the key that `fit` takes, not by the scenario's."""
    try:
        yield
    except SomsimError as error:
        message = re.sub(rf"^models\.{re.escape(kind)}", "model", str(error))
        raise SomsimError(re.sub(r"^distributions\.(data: )?", "", message)) from None


def _with_metrics_for_answers(experiment: "Experiment") -> "Experiment":
    """Unless metrics were chosen, also score whatever labels and targets the table has."""
    from somsim.engine.scoring import answer_metrics

    scenario, table = experiment.scenario, experiment.source(experiment.runs[0]).table
    if scenario.given("metrics") or table is None:
        return experiment
    added = answer_metrics(table)
    return experiment.rescheduled(scenario.replace(metrics=scenario.metrics + added))
