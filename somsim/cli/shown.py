"""What the commands that train show of their work: the dashboard and the report."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, NamedTuple

from typer import Option

if TYPE_CHECKING:
    from somsim.engine.experiment import Experiment
    from somsim.engine.results import Results
    from somsim.plugin import Listener

REPORT = "report.html"

Dashboard = Annotated[bool, Option(help="On a terminal, draw the networks as they learn.")]
Watch = Annotated[
    bool, Option("--watch", help="First show the training at a pace for the eye, with keys.")
]
Report = Annotated[bool, Option(help="Write report.html to the output folder.")]


class Shown(NamedTuple):
    dashboard: bool = True
    watch: bool = False
    report: bool = True

    @contextmanager
    def following(self, experiment: "Experiment") -> Iterator["Listener"]:
        """Yield the listener that shows how the runs go."""
        from somsim.views.progress import PlainLines
        from somsim.views.terminal import can_redraw, say

        if self.watch and can_redraw():
            from somsim.views.dashboard.watch import watch

            watch(experiment)
        elif self.watch:
            say("--watch needs a terminal, so the runs go at full speed.", stderr=True)
        if self.dashboard and can_redraw():
            from somsim.views.dashboard.following import Following

            with Following(experiment) as dashboard:
                yield dashboard
        else:
            yield PlainLines()

    def write_report(self, results: "Results") -> None:
        """Leave the report beside the results, which are safe by now whatever happens to it."""
        if not self.report or results.folder is None:
            return
        try:
            results.report(results.folder / REPORT)
        except Exception as error:
            from somsim.views.terminal import say

            say(f"Warning: the results are whole, but have no report: {error!r}", stderr=True)
