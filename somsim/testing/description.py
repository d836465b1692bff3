"""What all plugins owe: options that are explained, and that survive being saved."""

import json
import tomllib

import tomli_w

from somsim.plugin.base import Plugin
from somsim.plugin.documentation import has_source, option_help, purpose
from somsim.testing.contract import attempt, require, same


def check_description(plugin: Plugin) -> None:
    cls = type(plugin)
    require(purpose(cls), "has no docstring. Its first paragraph is what `somsim list` shows.")
    bare = [key for key, text in option_help(cls).items() if not text]
    require(
        not bare or not has_source(cls),
        f"does not explain {', '.join(bare)}. Put a docstring on the line under each option.",
    )
    reloaded(plugin)


def reloaded(plugin: Plugin) -> Plugin:
    """Return the plugin as a saved scenario would bring it back."""
    remedy = "Options must be numbers, text, paths, lists and tables that validate as they are."
    with attempt("when its options are saved and read again", remedy):
        options = tomllib.loads(tomli_w.dumps(json.loads(json.dumps(plugin.described()))))
        del options["kind"]
        twin = type(plugin).parse(options)
    require(
        same(plugin.described(), twin.described()),
        f"comes back as {twin.described()} when saved as {plugin.described()}. A validator must "
        "leave alone a value that it has already produced.",
    )
    return twin
