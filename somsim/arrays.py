"""The array type, and the one place where callers' arrays are made fit for kernels."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from somsim.errors import SomsimError

Array = NDArray[Any]


def matrix(values: Any, name: str = "the data") -> Array:
    """Return a read-only, C-ordered float32 or float64 view of a table, copying only if need be.

    Kernels are compiled once for each mix of dtype, layout and read-only flag, so all signals
    reach them in one of these two forms. A masked entry becomes a gap.
    """
    try:
        if np.iscomplexobj(values):
            raise TypeError("complex numbers are not supported")
        if hasattr(values, "toarray"):
            raise TypeError("it is sparse. Make it dense with toarray().")
        if type(values) is not np.ndarray and np.ma.isMaskedArray(values):  # np.ma loads slowly
            values = np.ma.filled(values.astype(np.float64), np.nan)
        dtype = np.float32 if getattr(values, "dtype", None) == np.float32 else np.float64
        result = np.asarray(values, dtype, order="C").view()
    except (TypeError, ValueError) as error:
        raise SomsimError(f"{name} must be a table of numbers: {error}") from None
    if result.ndim != 2 or result.shape[1] == 0:
        remedy = "Use reshape(1, -1) for one row and reshape(-1, 1) for one column."
        if hasattr(values, "iloc"):
            remedy = "Select with a list, as in frame.iloc[[0]] or frame[['age']]."
        elif result.ndim > 2:
            remedy = f"Use reshape({len(result)}, -1) for a row of each item, such as a picture."
        raise SomsimError(
            f"{name} must have the shape (rows, columns), not {result.shape}. {remedy}"
        )
    result.flags.writeable = False
    return result


def aligned(shape: tuple[int, ...], dtype: Any = np.float32, make: Any = np.zeros) -> Array:
    """Make an array that starts on a cache line, so that no vector load straddles two."""
    size = math.prod(shape)
    room = make(size + 16, dtype)
    return room[-room.ctypes.data % 64 // room.itemsize :][:size].reshape(shape)
