"""A table that is read and scaled as a saved network's own data was."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationInfo, field_validator

from somsim.plugin import (
    Distribution,
    FromNetwork,
    SomsimError,
    Source,
    TableOptions,
    TableSource,
    beside_scenario,
)


class NewRows(FromNetwork, Distribution, TableOptions):
    """More rows for a saved network: its columns, found by name, under its stored scaling."""

    kind = "new_rows"

    path: Any
    """The file, relative to the scenario; in Python also an array or a data frame."""

    @field_validator("path")
    @classmethod
    def _beside_scenario(cls, given: Any, info: ValidationInfo) -> Any:
        return beside_scenario(Path(given), info) if isinstance(given, str | Path) else given

    def open(self, test_signals: int, threads: int) -> Callable[[int], Source]:
        net = self.trained
        reading = {key: getattr(self, key) for key in TableOptions.model_fields if self.given(key)}
        table = net.read(self.path, **reading)
        table = replace(table, roles=net.roles | table.roles)
        rows = net.rows(table, threads)
        if not rows.count or not rows.moments.mass.any():
            raise SomsimError("the data has no values")
        if np.isinf([rows.moments.low, rows.moments.high])[:, rows.moments.mass > 0].any():
            raise SomsimError("the data holds an infinite value. Replace it, or make it a gap.")
        return lambda seed: TableSource(table, net.scaling, rows, None, seed, True)
