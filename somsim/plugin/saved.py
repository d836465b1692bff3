"""Options that name a trained network."""

from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationInfo, field_validator

from somsim.network.file import load_network
from somsim.network.network import Network
from somsim.options import Options, beside_scenario


class FromNetwork(Options):
    """Mix it into a plugin that starts from a trained network."""

    network: Any
    """A network file or a SOM_PAK map, or in Python a `Network`."""

    @field_validator("network")
    @classmethod
    def _file_or_network(cls, given: Any, info: ValidationInfo) -> Any:
        if not isinstance(given, str | Path | Network):
            raise ValueError(f"must be the name of a network file, not {given!r:.60}")
        return given if isinstance(given, Network) else beside_scenario(Path(given), info)

    @cached_property
    def trained(self) -> Network:
        return self.network if isinstance(self.network, Network) else load_network(self.network)

    def described(self, only_given: bool = False) -> dict[str, Any]:
        options = super().described(only_given).items()
        return {key: value for key, value in options if not isinstance(value, Network)}
