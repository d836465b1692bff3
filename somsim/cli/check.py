"""somsim check"""

import json
import zipfile
from pathlib import Path
from typing import Annotated

import typer

from somsim.cli.arguments import Json, Plugins, Settings
from somsim.errors import SomsimError


def check(
    file: Annotated[Path, typer.Argument(help="A scenario, or a network (.npz or .cod).")],
    settings: Settings = None,
    plugins: Plugins = None,
    as_json: Json = False,
) -> None:
    """Check a scenario and its data without training, or the graph of a trained network.

    For a scenario, show the defaults that it would get. For a network, check its pieces, degrees,
    grid, simplices and crossing edges, and exit with 1 if its structure is broken.
    """
    if file.is_dir():
        raise SomsimError(f"{file} is a folder. Give its scenario.toml or a runs/*/network.npz.")
    if file.suffix.lower() not in (".npz", ".cod") and not zipfile.is_zipfile(file):
        _check_scenario(file, settings, plugins, as_json)
    elif settings:
        raise SomsimError(f"{file} is a network, and --set changes only a scenario. Remove it.")
    else:
        _check_network(file, as_json)


def _check_scenario(file: Path, settings: Settings, plugins: Plugins, as_json: bool) -> None:
    from somsim.engine.blame import under
    from somsim.engine.experiment import Experiment
    from somsim.engine.loading import load_scenario
    from somsim.plugin.registry import Registry
    from somsim.views.terminal import say
    from somsim.views.wording import counted, inline

    scenario = load_scenario(file, settings or (), Registry(plugins or ()))
    with under(str(file)):
        experiment = Experiment(scenario)
        checked = experiment.check(every=True)
    rows = [
        {
            "model": run.model_label,
            "distribution": run.distribution_label,
            "options": model.described(),
        }
        for run, model in checked
    ]
    if as_json:
        print(json.dumps(rows))
        return
    for model, distribution, options in map(dict.values, rows):
        say(f"{model} on {distribution}: {inline(options)}")
    say(f"{file} is valid: {counted(len(experiment.runs), 'run')}.")


def _check_network(file: Path, as_json: bool) -> None:
    from somsim.network.file import load_network
    from somsim.views.terminal import say

    net = load_network(file)
    findings = net.check()
    if as_json:
        print(json.dumps([{"check": name, **found._asdict()} for name, found in findings.items()]))
    else:
        units, dim = net.scaled_weights.shape
        say(f"{file}: {units:,} units, {len(net.edges):,} edges, {dim:,} columns")
        styles = {"warning": "yellow", "fault": "red", "skipped": "dim"}
        for name, (verdict, detail) in findings.items():
            say(f"  {name:<11}{verdict:<9}{detail}", styles.get(verdict, ""))
    if any(found.verdict == "fault" for found in findings.values()):
        raise typer.Exit(1)
