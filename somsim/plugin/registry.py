"""Finds the plugins, and keeps a broken one from harming the others."""

import hashlib
import importlib.util
import sys
from collections.abc import Callable, Iterable
from functools import cache, partial
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import pluggy

from somsim.errors import SomsimError, suggestion
from somsim.plugin import hooks
from somsim.plugin.base import Plugin


class Offer(NamedTuple):
    provider: str
    plugin: type[Plugin]


class Registry:
    """The kinds of the installed plugins, and of any single-file ones."""

    def __init__(self, files: Iterable[str | Path] = ()) -> None:
        self.files = [Path(file).absolute() for file in files]
        self.failures: dict[str, str] = {}
        """Why a provider could not be loaded, by its name."""
        self._manager = pluggy.PluginManager("somsim")
        self._manager.add_hookspecs(hooks)
        self._offers: dict[str, dict[str, list[Offer]]] = {}
        # pluggy's own loader stops at the first broken plugin and skips a repeated name.
        for point in entry_points(group="somsim"):
            package = point.dist.name if point.dist else point.module
            self._load(package if self._is_new(package) else f"{package}:{point.name}", point.load)
        for file in dict.fromkeys(self.files):
            self._load(str(file), partial(_import_file, file))
            if str(file) in self.failures:
                raise SomsimError(f"the plugin {file} failed to load: {self.failures[str(file)]}")

    def _is_new(self, provider: str) -> bool:
        return not self._manager.has_plugin(provider) and provider not in self.failures

    def _load(self, provider: str, load: Callable[[], Any]) -> None:
        try:
            self._manager.register(load(), provider)
            self._manager.check_pending()
        except (Exception, SystemExit) as error:
            self._manager.set_blocked(provider)
            self.failures[provider] = f"{type(error).__name__}: {error}"

    def offers(self, role: str) -> dict[str, list[Offer]]:
        """Return who offers each kind. A role's plugins are imported on first use."""
        if role not in self._offers:
            base, hook = hooks.ROLES[role]
            found: dict[str, list[Offer]] = {}
            for implementation in getattr(self._manager.hook, hook).get_hookimpls():
                provider = implementation.plugin_name
                try:
                    for plugin in implementation.function():
                        if not (issubclass(plugin, base) and hasattr(plugin, "kind")):
                            raise TypeError(
                                f"{plugin} must subclass {base.__name__} and set `kind`"
                            )
                        found.setdefault(plugin.kind, []).append(Offer(provider, plugin))
                except Exception as error:
                    self.failures[provider] = f"{type(error).__name__} in {hook}: {error}"
            self._offers[role] = found
        return self._offers[role]

    def kinds(self, role: str) -> list[str]:
        return sorted(self.offers(role))

    def find(self, role: str, kind: str) -> type[Plugin]:
        offers = self.offers(role).get(kind, [])
        if len({offer.plugin for offer in offers}) > 1:
            providers = " and ".join(offer.provider for offer in offers)
            raise SomsimError(f"{providers} both offer the {role} {kind!r}. Rename or remove one.")
        if not offers:
            broken = [
                f" The plugin {p} failed to load ({why})." for p, why in self.failures.items()
            ]
            hint = suggestion(kind, self.kinds(role))
            raise SomsimError(f"unknown {role} {kind!r}. {hint}{''.join(broken)}")
        return offers[0].plugin


@cache
def installed() -> Registry:
    """Return the registry of the installed plugins."""
    return Registry()


def _import_file(file: Path) -> ModuleType:
    # The name is the same in every process, so that the file's kernels stay cached.
    name = f"somsim_file_{hashlib.sha256(bytes(file)).hexdigest()[:12]}"
    spec = importlib.util.spec_from_file_location(name, file)
    if spec is None or spec.loader is None:
        raise ImportError("it is not a .py file")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
