"""A fast, exact, plugin-based simulator for self-organizing networks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from somsim.api import fit as fit
    from somsim.api import run as run
    from somsim.direct import load as load
    from somsim.direct import read as read
    from somsim.direct import winners as winners
    from somsim.engine.results import Results as Results
    from somsim.errors import SomsimError as SomsimError
    from somsim.errors import Undefined as Undefined
    from somsim.network.network import Network as Network

# Imported on first use, so that `somsim --help` does not wait for numba.
_HOMES = {
    "Network": "network.network",
    "Results": "engine.results",
    "SomsimError": "errors",
    "Undefined": "errors",
    "fit": "api",
    "load": "direct",
    "read": "direct",
    "run": "api",
    "winners": "direct",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("somsim")
    if name not in _HOMES:
        raise AttributeError(f"module 'somsim' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"somsim.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
