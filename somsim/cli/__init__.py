"""The command line. Commands import what they need when they run, so that help is quick."""

import sys
from typing import Annotated

import typer

import somsim
from somsim.cli import apply, check, export, fit, listing, new, plot, run, score
from somsim.errors import PluginError, SomsimError

app = typer.Typer(
    help="Train and compare self-organizing networks.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(fit.fit)
app.command()(apply.apply)
app.command()(score.score)
app.command()(export.export)
app.command()(run.run)
app.command()(plot.plot)
app.command()(check.check)
app.command("list")(listing.list_kinds)
app.add_typer(new.app, name="new")


def _print_version(asked: bool) -> None:
    if asked:
        print(somsim.__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="somsim")
    except (SomsimError, PluginError, MemoryError, OSError) as error:
        from somsim.views.terminal import say

        say(f"Error: {'out of memory. ' * isinstance(error, MemoryError)}{error}", stderr=True)
        sys.exit(2 if isinstance(error, SomsimError) else 1)
