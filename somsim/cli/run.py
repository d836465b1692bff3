"""somsim run"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from somsim.cli.arguments import Json, Out, Plugins, Settings
from somsim.cli.shown import Dashboard, Report, Shown, Watch

if TYPE_CHECKING:
    from somsim.engine.experiment import Experiment
    from somsim.engine.results import Results


def run(
    scenario: Annotated[Path, typer.Argument(help="A TOML file.")],
    out: Out = None,
    settings: Settings = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="How many runs go at once. [default: one a core]")
    ] = None,
    plugins: Plugins = None,
    as_json: Json = False,
    dashboard: Dashboard = True,
    watch: Watch = False,
    report: Report = True,
) -> None:
    """Train every model of a scenario on every distribution, and score them."""
    from somsim.engine.blame import under
    from somsim.engine.experiment import Experiment
    from somsim.engine.scenario import load_scenario
    from somsim.plugin.registry import Registry

    prepare(out)
    loaded = load_scenario(scenario, settings or (), Registry(plugins or ()))
    with under(str(scenario)):
        experiment = Experiment(loaded, jobs)
        experiment.check()
    show(perform(experiment, out, scenario.stem, Shown(dashboard, watch, report)), as_json)


def prepare(out: Path | None) -> None:
    """Refuse a used folder before any work, and arrange to explain a wait for the compiler."""
    from somsim.engine.folder import refuse_if_used
    from somsim.kernels.jit import on_first_compile
    from somsim.views.terminal import say

    if out is not None:
        refuse_if_used(out)
    notice = "Compiling for this machine. Later runs start from the cache."
    on_first_compile(lambda: say(notice, "dim", stderr=True))


def perform(experiment: "Experiment", out: Path | None, name: str, shown: Shown) -> "Results":
    from somsim.engine.folder import Folder

    scenario = experiment.scenario
    folder = Folder(out, scenario) if out else Folder.numbered(Path("results"), name, scenario)
    with shown.following(experiment) as listener:
        results = experiment.perform(folder, [listener])
    shown.write_report(results)
    return results


def show(results: "Results", as_json: bool) -> None:
    """Print the results. Exit with 1 if a run failed, or 2 if all did by the user's mistake."""
    from somsim.errors import SomsimError
    from somsim.views.summary import summary
    from somsim.views.terminal import console, say

    if as_json:
        print(json.dumps(results.rows, indent=2))
    for part in summary(results):
        console(stderr=as_json).print(part)
    say(f"\nResults are in {results.folder}", stderr=as_json)
    first_failures = {str(outcome.error): outcome for outcome in reversed(results.failures)}
    for message, outcome in reversed(first_failures.items()):
        say(f"Error: {outcome.run}: {message}", stderr=True)
    if results.failures:
        mistaken = all(isinstance(outcome.error, SomsimError) for outcome in results.outcomes)
        raise typer.Exit(2 if mistaken else 1)
