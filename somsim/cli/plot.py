"""somsim plot"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from somsim.cli.arguments import Clusters, Force, Plugins, reading_options
from somsim.errors import SomsimError

if TYPE_CHECKING:
    from somsim.engine.experiment import Experiment
    from somsim.engine.results import Results

_SOURCE = "A network file, an output folder, or a scenario to run first."
_KIND = (
    "net, umatrix, planes, hits, labels or clusters; of results also curves, comparison, animation."
)
_OUT = ".png, .svg, .pdf, or .csv for the numbers; .gif for an animation. [default: KIND.png]"
_SET = "Change an option of a scenario, or say how to read --data, as in data.label=kind."
Names = list[str] | None


def plot(
    source: Annotated[Path, Argument(help=_SOURCE)],
    kind: Annotated[str, Argument(help=_KIND)] = "net",
    out: Annotated[Path | None, Option(metavar="FILE", help=_OUT)] = None,
    data: Annotated[
        Path | None, Option(metavar="TABLE", help="Rows to show with a network file.")
    ] = None,
    columns: Annotated[
        Names, Option("--column", metavar="NAME", help="A plane, or one of the net's two axes.")
    ] = None,
    metrics: Annotated[
        Names, Option("--metric", metavar="NAME", help="What curves or a comparison show.")
    ] = None,
    voronoi: Annotated[bool, Option("--voronoi", help="Draw the net's Voronoi cells.")] = False,
    clusters: Clusters = None,
    model: Annotated[str | None, Option(metavar="NAME", help="Only this model.")] = None,
    distribution: Annotated[str | None, Option(metavar="NAME", help="Only this one.")] = None,
    repeat: Annotated[
        int | None, Option(metavar="N", help="Only this repeat. [default: the most typical]")
    ] = None,
    frames: Annotated[
        int | None, Option(metavar="N", help="Of an animation. [default: 60]")
    ] = None,
    settings: Annotated[Names, Option("--set", metavar="KEY=VALUE", help=_SET)] = None,
    plugins: Plugins = None,
    force: Force = False,
) -> None:
    """Draw a network or the results of a scenario."""
    from somsim.cli.run import prepare
    from somsim.engine.output.inputs import input_paths
    from somsim.files import refuse_to_replace, with_parts
    from somsim.network.file import load_network
    from somsim.views.pictures import kinds
    from somsim.views.pictures.picture import FORMATS, checked_suffix
    from somsim.views.progress import PlainLines
    from somsim.views.terminal import say

    given: dict[str, Any] = {"columns": columns, "metrics": metrics, "voronoi": voronoi or None}
    given |= {"clusters": clusters, "frames": frames}
    options: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
    which: dict[str, Any] = {"model": model, "distribution": distribution, "repeat": repeat}
    which = {key: value for key, value in which.items() if value is not None}
    out = out or Path(f"{kind}.{'gif' if kind == 'animation' else 'png'}")
    if kind == "animation":
        for key in options.keys() - {"frames"}:
            raise SomsimError(f"{key}: does not apply to an animation")
    else:
        kinds.check(kind, options, ["animation"])
        checked_suffix(out, FORMATS)
    refuse_to_replace(out, [source, *with_parts([data])], force)
    prepare(None)

    if not source.is_dir() and source.suffix.lower() != ".toml":
        if kind == "animation":
            raise SomsimError("an animation trains anew. Give a scenario or an output folder.")
        for key in which:
            raise SomsimError(f"--{key}: chooses among results, and {source} is one network")
        options |= reading_options(settings)
        kinds.network_picture(load_network(source), kind, data, **options).save(out)
    elif data is not None:
        raise SomsimError("--data: results are drawn with their own data. Give a network file.")
    else:
        experiment, results = _opened(source, settings, plugins)
        refuse_to_replace(out, with_parts(input_paths(experiment.scenario)), force)
        if kind == "animation":
            from somsim.views.animation import animate

            animate(experiment, out, **options | which)
        else:
            results = results or experiment.perform(None, [PlainLines()])
            for line in results.failure_lines():
                say(f"Warning: {line}", stderr=True)
            kinds.results_picture(results, kind, **options | which).save(out)
    say(f"Wrote {out}")


def _opened(
    source: Path, settings: Names, plugins: list[Path] | None
) -> tuple["Experiment", "Results | None"]:
    from somsim.engine.blame import under
    from somsim.engine.experiment import Experiment
    from somsim.engine.loading import load_scenario
    from somsim.engine.output.reopen import open_results
    from somsim.plugin.registry import Registry

    if source.is_dir():
        if settings:
            raise SomsimError("--set: results cannot be changed. Give their scenario.toml instead.")
        results = open_results(source, plugins or ())
        return results.experiment, results
    scenario = load_scenario(source, settings or (), Registry(plugins or ()))
    with under(str(source)):
        experiment = Experiment(scenario)
        experiment.check()
    return experiment, None
