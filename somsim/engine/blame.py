"""Telling a plugin's fault from a user's mistake."""

from collections.abc import Iterator
from contextlib import contextmanager

from somsim.errors import Halt, PluginError, SomsimError, located
from somsim.options import BadOption
from somsim.plugin.base import Plugin


@contextmanager
def blaming(plugin: Plugin) -> Iterator[None]:
    """Name the plugin in any unforeseen exception."""
    try:
        yield
    except (SomsimError, PluginError):
        raise
    except Exception as error:
        raise PluginError(f"the {plugin.role} {plugin.kind!r} failed: {located(error)}") from error


@contextmanager
def under(key: str) -> Iterator[None]:
    """Put the scenario's key in front of a user's mistake."""
    try:
        yield
    except Halt:
        raise
    except SomsimError as error:
        raise SomsimError(f"{key}{'.' if isinstance(error, BadOption) else ': '}{error}") from None


@contextmanager
def blaming_entry(name: str, plugin: Plugin) -> Iterator[None]:
    """Do both for the model or distribution that a scenario holds under `name`."""
    with under(f"{plugin.role}s.{name}"), blaming(plugin):
        yield
