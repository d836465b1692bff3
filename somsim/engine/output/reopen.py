"""An output folder as `Results` again, without training."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar

from somsim.engine.experiment import Experiment
from somsim.engine.output import journal
from somsim.engine.output.run_files import outcome_of
from somsim.engine.results import Results
from somsim.engine.scenario import Scenario
from somsim.errors import SomsimError
from somsim.plugin.base import Plugin
from somsim.plugin.hooks import ROLES
from somsim.plugin.registry import Registry


class _Forgiving(Registry):
    """Gives a stand-in for a kind that is missing, since saved results need no plugin."""

    def find(self, role: str, kind: str) -> type[Plugin]:
        try:
            return super().find(role, kind)
        except SomsimError as error:
            return _stand_in(ROLES[role][0], kind, error)


def _stand_in(base: Any, name: str, error: SomsimError) -> type[Plugin]:
    """Return a plugin that keeps any options, and raises `error` when it is put to work."""

    class Missing(base):
        kind: ClassVar[str] = name
        better: ClassVar[str] = "neither"
        options: dict[str, Any]

        @classmethod
        def model_validate(cls, given: Any, **_: Any) -> Any:
            return cls.model_construct(options=given)

        def described(self, only_given: bool = False) -> dict[str, Any]:
            return {"kind": name, **self.options}

        def _refuse(self, *_: Any) -> None:
            raise error

        resolve = layout = open = measure = _refuse

    return Missing


def open_results(folder: Path, plugins: Iterable[Path] = ()) -> Results:
    """Return the runs that have ended. Networks and data are read only when they are wanted."""
    if (recorded := journal.recorded_scenario(folder)) is None:
        raise SomsimError(f"{folder} is not an output folder: it has no {journal.NAME}")
    experiment = Experiment(Scenario.parse(recorded, registry=_Forgiving(plugins)))
    ended = {entry["run"]: entry for entry in journal.entries(folder) if "run" in entry}
    outcomes = [
        outcome_of(folder, r, ended[r.number]) for r in experiment.runs if r.number in ended
    ]
    return Results(experiment, outcomes, folder)
