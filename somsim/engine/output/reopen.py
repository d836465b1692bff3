"""An output folder as `Results` again, without training."""

from pathlib import Path

from somsim.engine.experiment import Experiment
from somsim.engine.output import journal
from somsim.engine.output.run_files import outcome_of
from somsim.engine.results import Results
from somsim.engine.scenario import Scenario
from somsim.errors import SomsimError
from somsim.plugin.registry import Registry


def open_results(folder: Path, registry: Registry | None = None) -> Results:
    """Return the runs that have ended. Networks and data are read only when they are wanted."""
    if (recorded := journal.recorded_scenario(folder)) is None:
        raise SomsimError(f"{folder} is not an output folder: it has no {journal.NAME}")
    experiment = Experiment(Scenario.parse(recorded, registry=registry))
    ended = {entry["run"]: entry for entry in journal.entries(folder) if "run" in entry}
    outcomes = [
        outcome_of(folder, r, ended[r.number]) for r in experiment.runs if r.number in ended
    ]
    return Results(experiment, outcomes, folder)
