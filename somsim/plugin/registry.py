"""Finds the plugins, and keeps a broken one from harming the others."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, NamedTuple

import pluggy

from somsim.errors import SomsimError, located, suggestion
from somsim.plugin import hooks
from somsim.plugin.base import Plugin
from somsim.shipping import import_file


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
        self._providers: dict[str, str] = {}
        # pluggy's own loader stops at the first broken plugin and skips a repeated name.
        for point in entry_points(group="somsim"):
            self._load(point.dist.name if point.dist else point.module, point.load)
        for file in dict.fromkeys(self.files):
            self._load(str(file), partial(import_file, file))
            if str(file) in self.failures:
                raise SomsimError(f"the plugin {file} failed to load: {self.failures[str(file)]}")

    def _load(self, provider: str, load: Callable[[], Any]) -> None:
        name = str(len(self._providers))
        self._providers[name] = provider
        try:
            module = load()
            if not self._manager.is_registered(module):
                self._check_hooks(module)
                self._manager.register(module, name)
        except (Exception, SystemExit) as error:
            self._manager.set_blocked(name)
            self.failures[provider] = _reason(error)

    def _check_hooks(self, module: Any) -> None:
        """pluggy passes over a hook that is misspelt or unmarked."""
        known = [hook for _, hook in hooks.ROLES.values()]
        marked = []
        for name in dir(module):
            if (options := self._manager.parse_hookimpl_opts(module, name)) is None:
                if name in known:
                    raise SomsimError(f"{name} needs @hookimpl above it.")
            elif not options.get("optionalhook") or name in known:
                marked.append(options.get("specname") or name)
        for name in marked:
            if name not in known:
                raise SomsimError(f"there is no hook {name!r}. {suggestion(name, known)}")
        if not marked:
            raise SomsimError(f"it has no @hookimpl function. Write one of {', '.join(known)}.")

    def offers(self, role: str) -> dict[str, list[Offer]]:
        """Return who offers each kind. A role's plugins are imported on first use."""
        if role not in self._offers:
            base, hook = hooks.ROLES[role]
            found: dict[str, list[Offer]] = {}
            for implementation in getattr(self._manager.hook, hook).get_hookimpls():
                provider = self._providers[implementation.plugin_name]
                try:
                    for plugin in _checked(implementation.function(), base):
                        found.setdefault(plugin.kind, []).append(Offer(provider, plugin))
                except (Exception, SystemExit) as error:
                    self.failures[provider] = f"in {hook}: {_reason(error)}"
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
            message = f"unknown {role} {kind!r}. {suggestion(kind, self.kinds(role))}"
            if not self.files:
                message += " A single-file plugin needs --plugin FILE.py."
            for provider, reason in self.failures.items():
                message += f" The plugin {provider} failed to load ({reason})."
            raise SomsimError(message)
        return offers[0].plugin


@cache
def installed() -> Registry:
    """Return the registry of the installed plugins."""
    return Registry()


def _reason(error: BaseException) -> str:
    return str(error) if isinstance(error, SomsimError) else located(error)


def _checked(offered: Any, base: type[Plugin]) -> Iterator[type[Plugin]]:
    if not isinstance(offered, Iterable):
        raise SomsimError(f"it must return a list of classes, not {offered!r:.60}")
    for plugin in offered:
        if not (isinstance(plugin, type) and issubclass(plugin, base)):
            raise SomsimError(f"{plugin!r:.60} is not a subclass of {base.__name__}")
        if not isinstance(getattr(plugin, "kind", None), str):
            raise SomsimError(f'{plugin.__name__} must set its name, as in kind = "mine"')
        yield plugin
