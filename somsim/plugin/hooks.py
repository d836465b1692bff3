"""The hooks through which every plugin, built in or not, offers its classes."""

from collections.abc import Iterable

import pluggy

from somsim.plugin.distribution import Distribution
from somsim.plugin.metric import Metric
from somsim.plugin.model import Model
from somsim.plugin.observer import Observer
from somsim.plugin.topology import Topology

hookimpl = pluggy.HookimplMarker("somsim")
_hookspec = pluggy.HookspecMarker("somsim")


@_hookspec
def register_models() -> Iterable[type[Model]]:  # type: ignore[empty-body]
    """Return model classes."""


@_hookspec
def register_topologies() -> Iterable[type[Topology]]:  # type: ignore[empty-body]
    """Return topology classes."""


@_hookspec
def register_distributions() -> Iterable[type[Distribution]]:  # type: ignore[empty-body]
    """Return distribution classes."""


@_hookspec
def register_metrics() -> Iterable[type[Metric]]:  # type: ignore[empty-body]
    """Return metric classes."""


@_hookspec
def register_observers() -> Iterable[type[Observer]]:  # type: ignore[empty-body]
    """Return observer classes."""


ROLES = {
    "model": (Model, "register_models"),
    "topology": (Topology, "register_topologies"),
    "distribution": (Distribution, "register_distributions"),
    "metric": (Metric, "register_metrics"),
    "observer": (Observer, "register_observers"),
}
