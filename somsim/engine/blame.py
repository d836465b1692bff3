"""Telling a plugin's fault from a user's mistake."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from somsim.errors import PluginError, SomsimError, Unwritable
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
        where = traceback.extract_tb(error.__traceback__)[-1]
        raise PluginError(
            f"the {plugin.role} {plugin.kind!r} failed: {type(error).__name__}: {error} "
            f"({where.filename}, line {where.lineno})"
        ) from error


@contextmanager
def under(key: str) -> Iterator[None]:
    """Put the scenario's key in front of a user's mistake."""
    try:
        yield
    except Unwritable:
        raise
    except SomsimError as error:
        raise SomsimError(f"{key}{'.' if isinstance(error, BadOption) else ': '}{error}") from None
