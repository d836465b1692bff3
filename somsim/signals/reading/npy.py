"""numpy's .npy files, which need no table library."""

from pathlib import Path

import numpy as np

from somsim.errors import SomsimError
from somsim.signals.disk import DiskArray, Opened

NPY = b"\x93NUMPY"


def first_bytes(path: Path) -> bytes:
    """Return enough of a file to tell its format, and nothing for a folder."""
    try:
        if path.is_dir():
            return b""
        if path.exists() and not path.is_file():
            raise SomsimError(f"cannot read {path}: it is a pipe or a device. Save it as a file.")
        with path.open("rb") as file:
            return file.read(512)
    except OSError as error:
        raise SomsimError(f"cannot read {path}: {error.strerror or error}") from None


def open_npy(path: Path) -> DiskArray:
    try:
        store = Opened(path)
        file = store.file
        version = np.lib.format.read_magic(file)
        read = getattr(np.lib.format, f"read_array_header_{min(version[0], 2)}_0")
        shape, by_column, dtype = read(file)
    except (ValueError, AttributeError) as error:
        raise SomsimError(f"{path} is cut short or damaged ({error})") from None
    if dtype.kind not in "biuf" or len(shape) not in (1, 2) or 0 in shape[1:]:
        raise SomsimError(
            f"{path} must hold rows and columns of real numbers, not {shape} of {dtype}"
        )
    values = DiskArray(store, (*shape, 1)[:2], dtype, file.tell(), by_column)
    if path.stat().st_size < file.tell() + values.size * dtype.itemsize:
        raise SomsimError(f"{path} is cut short. Copy or save it again.")
    return values
