"""The conformance kit: it holds any plugin to the contract that the engine relies on."""

from typing import Any

from somsim.plugin.base import Plugin
from somsim.testing.contract import ContractError, attempt
from somsim.testing.description import check_description
from somsim.testing.models import check_model
from somsim.testing.roles import check_distribution, check_metric, check_observer, check_topology

__all__ = ["ContractError", "check"]

_CHECKS: dict[str, Any] = {
    "model": check_model,
    "topology": check_topology,
    "distribution": check_distribution,
    "metric": check_metric,
    "observer": check_observer,
}


def check(plugin: type[Plugin] | Plugin, /, **options: Any) -> None:
    """Raise `ContractError`, saying what to mend, unless a plugin keeps the contract.

    Parameters
    ----------
    plugin
        A model, topology, distribution, metric or observer: its class, or an instance.
    **options
        For a class, the options to check it with. Check each mode that has code of its own.

    Examples
    --------
    >>> from somsim.plugin import Metric
    >>> check(Metric.parse("dead_units"))
    """
    cls = plugin if isinstance(plugin, type) else type(plugin)
    if not issubclass(cls, Plugin) or not hasattr(cls, "role"):
        raise ContractError(
            f"{cls.__name__} must subclass Model, Topology, Generated, Dataset, Metric or Observer"
        )
    if not isinstance(getattr(cls, "kind", None), str):
        raise ContractError(f'{cls.__name__} must set its name in scenarios, as in kind = "mine"')
    if options and cls is not plugin:
        raise TypeError("give options with a class, not with an instance")
    try:
        with attempt("with these options", "Give `check` the options that it needs."):
            instance = plugin if isinstance(plugin, Plugin) else plugin.parse(options)
        check_description(instance)
        _CHECKS[cls.role](instance)
    except ContractError as error:
        raise ContractError(f"the {cls.role} {cls.kind!r} {error}") from error.__cause__
