"""somsim check"""

from pathlib import Path
from typing import Annotated

import typer

from somsim.cli.arguments import Plugins, Settings


def check(
    file: Annotated[Path, typer.Argument(help="A scenario.")],
    settings: Settings = None,
    plugins: Plugins = None,
) -> None:
    """Check a scenario and its data without training, and show the defaults that it would get."""
    from somsim.engine.blame import under
    from somsim.engine.experiment import Experiment
    from somsim.engine.scenario import load_scenario
    from somsim.plugin.registry import Registry
    from somsim.views.reference import inline
    from somsim.views.terminal import say

    scenario = load_scenario(file, settings or (), Registry(plugins or ()))
    with under(str(file)):
        experiment = Experiment(scenario)
        checked = experiment.check(every=True)
    for run, model in checked:
        say(f"{run.model_label} on {run.distribution_label}: {inline(model.described())}")
    say(f"{file} is valid: {len(experiment.runs):,} runs.")
