"""somsim list"""

import json
import shutil
import textwrap
from typing import TYPE_CHECKING, Annotated, Any

import typer

from somsim.cli.arguments import Plugins
from somsim.errors import SomsimError, suggestion

if TYPE_CHECKING:
    from somsim.plugin.registry import Registry


def list_kinds(
    context: typer.Context,
    names: Annotated[
        list[str] | None,
        typer.Argument(help='Explain these: kinds, roles such as "models", or "scenario".'),
    ] = None,
    long: Annotated[bool, typer.Option("--long", help="Explain every option.")] = False,
    schema: Annotated[
        bool, typer.Option("--schema", help="Print the JSON schema of scenarios, for editors.")
    ] = False,
    markdown: Annotated[
        bool, typer.Option("--markdown", help="Print the manual's reference page.")
    ] = False,
    plugins: Plugins = None,
) -> None:
    """List the models, topologies, distributions, metrics and observers, with their options."""
    from somsim.plugin.registry import Registry
    from somsim.views.reference import manual
    from somsim.views.schema import scenario_schema
    from somsim.views.terminal import say

    if sum(map(bool, (names or long, schema, markdown))) > 1:
        raise SomsimError("--schema and --markdown cover everything. Give one of them alone.")
    registry = Registry(plugins or ())
    try:
        if schema:
            print(json.dumps(scenario_schema(registry), indent=2))
        elif markdown:
            print(manual(registry, context.find_root().command))
        else:
            _show(registry, names or [], long or bool(names))
    finally:
        for provider, reason in registry.failures.items():
            say(f"The plugin {provider} failed to load: {reason}", stderr=True)


def _show(registry: "Registry", names: list[str], long: bool) -> None:
    from somsim.engine.scenario import Scenario
    from somsim.views.reference import PLURALS
    from somsim.views.terminal import say

    known = {"scenario", *PLURALS, *PLURALS.values()}
    known.update(kind for role in PLURALS for kind in registry.kinds(role))
    for name in names:
        if name not in known:
            raise SomsimError(f"there is no kind or role {name!r}. {suggestion(name, known)}")
    if "scenario" in names:
        _describe("scenario", Scenario, long)
    for role, plural in PLURALS.items():
        whole = not names or role in names or plural in names
        kinds = [kind for kind in registry.kinds(role) if whole or kind in names]
        if kinds:
            say(f"{plural.capitalize()}\n", "bold underline")
        for kind in kinds:
            offers = registry.offers(role)[kind]
            for provider, plugin in offers:
                _describe(f"{kind} (from {provider})", plugin, long)
            try:
                registry.find(role, kind)
            except SomsimError as clash:
                say(clash, stderr=True)
    if not long:
        say("`somsim list KIND` explains a kind's options, and `somsim list scenario` the rest.")


def _describe(title: str, options: Any, long: bool) -> None:
    from somsim.views.reference import entries, headline
    from somsim.views.terminal import say

    width = max(40, min(shutil.get_terminal_size().columns, 100))

    def paragraph(text: str, indent: int, style: str = "") -> None:
        lines = textwrap.fill(text, width - indent, break_on_hyphens=False)
        say(textwrap.indent(lines, " " * indent), style)

    say(title, "bold")
    paragraph(headline(options), 2)
    if long:
        for entry in entries(options):
            paragraph(f"{entry.setting}: {entry.takes}", 4, "cyan")
            paragraph(entry.help, 8)
    elif outer := [entry.setting for entry in entries(options) if "." not in entry.key]:
        paragraph(", ".join(outer), 4, "cyan")
    say("")
