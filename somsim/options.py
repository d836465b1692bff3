"""Validated options, and errors that name the key, the bad value and the remedy."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    ValidationInfo,
    model_validator,
)
from pydantic_core import core_schema

from somsim.errors import SomsimError, suggestion


class BadOption(SomsimError):
    """Raised by a validator, `resolve` or `build` to blame one option."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(key, message)
        self.key, self.message = key, message

    def __str__(self) -> str:
        return f"{self.key}: {self.message}"


@dataclass(frozen=True)
class Range:
    """Bounds for a number, as in `Annotated[float, Range(0, 1)]`. The error names both."""

    low: float
    high: float | None = None
    above: bool = False  # `low` itself is excluded
    below: bool = False  # `high` itself is excluded

    def __str__(self) -> str:
        low = f"{'above' if self.above else 'at least'} {self.low:,}"
        if self.high is None:
            return low
        return f"{low} and {'below' if self.below else 'at most'} {self.high:,}"

    def _check(self, value: Any, convert: Any) -> Any:
        number = convert(value)
        too_low = number <= self.low if self.above else number < self.low
        high = math.inf if self.high is None else self.high
        too_high = number >= high if self.below else number > high
        if too_low or too_high or isinstance(value, bool):
            raise ValueError(f"must be a number {self}, not {value!r}")
        return number

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        return core_schema.no_info_wrap_validator_function(self._check, handler(source))

    def bounds(self) -> dict[str, float]:
        """Return the range in the words of JSON schema."""
        bounds = {"exclusiveMinimum" if self.above else "minimum": self.low}
        if self.high is not None:
            bounds["exclusiveMaximum" if self.below else "maximum"] = self.high
        return bounds


def listed(value: Any) -> Any:
    """Let one value stand for a list of one."""
    value = value.tolist() if hasattr(value, "tolist") else value
    return value if value is None or isinstance(value, list | tuple) else [value]


def _first_and_last(value: Any) -> Any:
    values = listed(value)
    if len(values) not in (1, 2):
        raise ValueError(f"must be one number or [first, last], not {value!r}")
    return values[0], values[-1]


def beside_scenario(path: Path, info: ValidationInfo) -> Path:
    if set(str(path)) & set("\b\t\n\f\r"):
        raise ValueError(f"{str(path)!r} has lost a backslash to TOML. Write the path with /.")
    return ((info.context or {}).get("folder", Path()) / path.expanduser()).absolute()


MAX_UNITS = 2**24

Count = Annotated[int, Range(1)]
Units = Annotated[int, Range(1, MAX_UNITS)]
Positive = Annotated[float, Range(0, above=True)]
NonNegative = Annotated[float, Range(0)]
Fraction = Annotated[float, Range(0, 1)]
InputPath = Annotated[Path, AfterValidator(beside_scenario)]
"""A path that is read relative to the scenario file."""
FirstAndLast = BeforeValidator(_first_and_last)
"""Marks a pair of schedule ends, for which one number stands for a constant."""


class Options(BaseModel):
    """A frozen set of options. The docstring under a field is its help text."""

    model_config = ConfigDict(
        frozen=True,
        allow_inf_nan=False,
        arbitrary_types_allowed=True,
        defer_build=True,
        protected_namespaces=(),
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if isinstance(given, Mapping):
            for key in given:
                if key not in cls.model_fields:
                    hint = suggestion(str(key), cls.model_fields)
                    raise BadOption(str(key), f"unknown option. {hint}")
        return given

    @classmethod
    def parse(cls, given: Any, **context: Any) -> Self:
        """Validate `given`, raising one readable error for its first fault."""
        try:
            return cls.model_validate(given, context=context)
        except ValidationError as error:
            raise SomsimError(_explain(error.errors()[0])) from None

    def replace(self, **changes: Any) -> Self:
        """Return a copy with some options changed, without validating them."""
        return self.model_copy(update=changes)

    def given(self, key: str) -> bool:
        """Tell whether the user set this option."""
        return key in self.model_fields_set and getattr(self, key) is not None

    def described(self, only_given: bool = False) -> dict[str, Any]:
        """Return the options as plain data. Unset ones are left out."""
        return {
            key: plain(value, only_given)
            for key, value in self
            if key in type(self).model_fields and value is not None
            if self.given(key) or not only_given
        }


def plain(value: Any, only_given: bool) -> Any:
    if isinstance(value, Options):
        return value.described(only_given)
    if isinstance(value, Mapping):
        return {key: plain(item, only_given) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item, only_given) for item in value]
    if isinstance(value, Path):
        return str(value)
    return value.tolist() if hasattr(value, "tolist") else value


def dotted(place: Iterable[str | int]) -> str:
    """Return the key of a nested option, such as topology.shape[0]."""
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place)[1:]


def _explain(fault: Any) -> str:
    path = list(fault["loc"])
    cause = fault.get("ctx", {}).get("error")
    if isinstance(cause, BadOption):
        path.append(cause.key)
        message = cause.message
    elif isinstance(cause, Exception):
        message = str(cause)
    elif fault["type"] == "missing":
        message = "is required"
    else:
        wanted = fault["msg"].replace("Input should", "must").split(", unable")[0]
        message = f"{wanted}, not {fault['input']!r:.60}"
    return f"{dotted(path)}: {message}" if path else message
