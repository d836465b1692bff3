"""How the kit compares results and reports a breach."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

SEED = 7


class ContractError(AssertionError):
    """A plugin breaks the contract. The message says how to mend it."""


def require(kept: Any, breach: str) -> None:
    """`breach` goes on a sentence that starts with the plugin's name."""
    if not kept:
        raise ContractError(breach)


@contextmanager
def attempt(where: str, remedy: str = "", allowed: Any = ()) -> Iterator[None]:
    """Report an exception as a breach, unless it is of an allowed class."""
    try:
        yield
    except ContractError:
        raise
    except allowed:
        pass
    except Exception as error:
        if "read-only" in str(error):
            remedy = "The signals are not its own: copy them before changing them."
        reason = f"{type(error).__name__}: {error}".rstrip(".")
        raise ContractError(f"fails {where} ({reason}). {remedy}".rstrip()) from error


def same(a: Any, b: Any) -> bool:
    """Tell whether two nests of arrays and values agree to the last bit."""
    if is_dataclass(a) and type(a) is type(b):
        return all(same(getattr(a, field.name), getattr(b, field.name)) for field in fields(a))
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        return a.keys() == b.keys() and all(same(a[key], b[key]) for key in a)
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(same, a, b))
    a, b = np.asarray(a), np.asarray(b)
    return np.array_equal(a, b, equal_nan=a.dtype.kind == b.dtype.kind == "f")


def check_outputs(outputs: Any) -> None:
    require(isinstance(outputs, Mapping), "must return a dict from `outputs`")
    for name, content in outputs.items():
        table = isinstance(content, Mapping) and len({len(c) for c in content.values()}) == 1
        require(
            isinstance(name, str) and (table or isinstance(content, str | bytes)),
            f"offers the output {name!r}, which cannot be written. Give bytes, text or a dict of "
            "columns of one length.",
        )
