"""somsim run"""

import gc
import json
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from somsim.cli.arguments import Json, Out, Plugins, Scheduler, Settings
from somsim.cli.shown import REPORT, Dashboard, Report, Shown, Watch

if TYPE_CHECKING:
    from somsim.engine.experiment import Experiment
    from somsim.engine.results import Results

_RESULTS = Path("results")


def run(
    scenario: Annotated[Path, typer.Argument(help="A TOML file.")],
    out: Out = None,
    settings: Settings = None,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="How many runs go at once. [default: one a core]"),
    ] = None,
    plugins: Plugins = None,
    as_json: Json = False,
    resume: Annotated[
        bool,
        typer.Option(
            "--resume", help="Continue the runs in --out, or in the latest numbered folder."
        ),
    ] = False,
    scheduler: Scheduler = None,
    dashboard: Dashboard = True,
    watch: Watch = False,
    report: Report = True,
) -> None:
    """Train every model of a scenario on every distribution, and score them."""
    from somsim.engine.blame import under
    from somsim.engine.experiment import Experiment
    from somsim.engine.loading import load_scenario
    from somsim.engine.output.claiming import latest_numbered
    from somsim.engine.output.folder import with_recorded_seed
    from somsim.plugin.registry import Registry
    from somsim.signals.cluster.workers import connected

    if resume:
        out = out or latest_numbered(_RESULTS, scenario.stem)
    prepare(out, resume)
    loaded = load_scenario(scenario, settings or (), Registry(plugins or ()))
    if out:
        loaded = with_recorded_seed(loaded, out)
    with connected(scheduler) as client:
        experiment = Experiment(loaded, jobs, client=client)
        with under(str(scenario)):
            experiment.check()
        shown = Shown(dashboard, watch, report)
        show(perform(experiment, out, scenario.stem, shown, resume, plugins or ()), as_json)


def prepare(out: Path | None, resume: bool = False) -> None:
    """Refuse a used folder before any work, and arrange to explain a wait for the compiler."""
    from somsim.engine.output.claiming import refuse_if_used
    from somsim.kernels.jit import on_first_compile
    from somsim.views.terminal import say

    if out is not None:
        refuse_if_used(out, resume)
    notice = "Compiling for this machine. Later runs start from the cache."
    on_first_compile(lambda: say(notice, "dim", stderr=True))


def perform(
    experiment: "Experiment",
    out: Path | None,
    name: str,
    shown: Shown,
    resume: bool = False,
    plugins: Sequence[Path] = (),
) -> "Results":
    """Carry out the runs in their folder. If they are cut short, say how to go on."""
    from somsim.engine.interrupts import Terminated
    from somsim.engine.output.claiming import new_numbered
    from somsim.engine.output.folder import Folder
    from somsim.errors import Halt
    from somsim.views.terminal import say

    folder = Folder(out or new_numbered(_RESULTS, name), experiment.scenario, resume)
    # Else the collector's walk over all that was imported is timed as part of some short run.
    gc.freeze()
    try:
        with shown.following(experiment) as listener:
            results = experiment.perform(folder, [listener])
    except (KeyboardInterrupt, Terminated, Halt) as cause:
        words = ["somsim", "run", folder.path / "scenario.toml", "--out", folder.path, "--resume"]
        words += [word for plugin in plugins for word in ("--plugin", plugin)]
        if experiment.cluster:
            words += ["--scheduler", experiment.cluster.address]
        done = f"{len(folder.outcomes):,} of {len(experiment.runs):,} runs are finished"
        advice = f"{done}. To continue:\n  {shlex.join(map(str, words))}"
        if isinstance(cause, Halt):
            raise Halt(f"{cause}. {advice}") from None
        say(f"Stopped: {advice}", stderr=True)
        sys.exit(cause.code if isinstance(cause, Terminated) else 130)
    finally:
        gc.unfreeze()
    shown.write_report(results)
    return results


def show(results: "Results", as_json: bool) -> None:
    """Print the results. Exit with 1 if a run failed, or 2 if all did by the user's mistake."""
    from somsim.errors import SomsimError
    from somsim.views.summary import summary
    from somsim.views.terminal import console, say

    if as_json:
        print(json.dumps(results.rows, indent=2))
    terminal = console(stderr=as_json)
    for part in summary(results, terminal.width):
        terminal.print(part)
    say(f"\nResults are in {results.folder}", stderr=as_json)
    if results.folder and (results.folder / REPORT).exists():
        say(f"Pictures: {results.folder / REPORT}", stderr=as_json)
    for failure in results.failure_lines():
        say(f"Error: {failure}", stderr=True)
    if results.failures:
        mistaken = all(isinstance(outcome.error, SomsimError) for outcome in results.outcomes)
        raise typer.Exit(2 if mistaken else 1)
