"""The network file: a .npz archive of plain arrays, one of which holds a JSON header."""

import json
import os
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from somsim.arrays import Array
from somsim.errors import SomsimError
from somsim.files import whole
from somsim.network.layout import Grid, Layout
from somsim.network.network import Network
from somsim.network.sompak import load_sompak
from somsim.signals.scaling import Scaling

FORMAT = "somsim network"
VERSION = 1
_DESCRIBED = ("columns", "seed", "model", "signals", "roles", "missing")
_FOR_EACH_UNIT = ("hits", "clusters", "labels", "filled_labels", "targets", "rbf_widths")


def save_network(net: Network, path: Path) -> None:
    header = {
        "format": FORMAT,
        "version": VERSION,
        "layout": net.layout.kind,
        **{key: getattr(net, key) for key in _DESCRIBED},
    }
    arrays = {"header": np.array(json.dumps(header)), "scaled_weights": net.scaled_weights}
    arrays |= {"edges": net.edges} | _pack("scaling", net.scaling) | _pack("grid", net.layout.grid)
    arrays |= {f"arrays.{name}": value for name, value in net.arrays.items()}
    with whole(path) as file:
        np.savez(file, allow_pickle=False, **arrays)


def load_network(path: Path) -> Network:
    """Open a network file, a SOM_PAK map, or the one network in a folder of results."""
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        path = _only_network(path)
    try:
        with path.open("rb") as file:
            if file.read(2) != b"PK" and path.suffix != ".npz":
                return load_sompak(path)
            file.seek(0)
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                return _network(archive, path)
    except SomsimError:
        raise
    except OSError as error:
        raise SomsimError(f"cannot read {path}: {error.strerror or error}") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError) as error:
        raise SomsimError(
            f"{path} is cut short, damaged or not a somsim network ({error}). "
            "Copy or train it again."
        ) from None


def _only_network(folder: Path) -> Path:
    found = sorted([*folder.glob("network.npz"), *folder.glob("runs/*/network.npz")])
    if not found:
        raise SomsimError(f"{folder} is a folder that holds no network. Give a network file.")
    if len(found) > 1:
        raise SomsimError(
            f"{folder} holds {len(found):,} networks. Give one, such as {found[0]}; the column "
            "`network` of its results.csv names that of each run."
        )
    return found[0]


def _network(archive: Mapping[str, Array], path: Path) -> Network:
    header = json.loads(archive["header"].item())
    if header["format"] != FORMAT:
        raise ValueError("its header is another program's")
    if header["version"] > VERSION:
        raise SomsimError(
            f"{path} has format version {header['version']}. Upgrade somsim to open it."
        )
    weights = np.ascontiguousarray(archive["scaled_weights"], np.float64)
    units, dim = weights.shape
    scaling = Scaling(**_unpack("scaling", archive))
    grid = None
    if stored := _unpack("grid", archive):
        grid = Grid(tuple(stored.pop("shape").tolist()), **stored)
    if not np.isfinite(weights).all() or len(scaling.offset) != dim:
        raise ValueError("its weights or scaling are unusable")
    if grid is not None and grid.cells.shape != (units, len(grid.shape)):
        raise ValueError("its grid does not match its weights")
    layout = Layout(units, archive["edges"], grid, header["layout"])
    arrays = _group("arrays", archive)
    if any(arrays[name].shape != (units,) for name in _FOR_EACH_UNIT if name in arrays):
        raise ValueError("its answers do not match its weights")
    if "picked" in arrays and np.count_nonzero(arrays["picked"] >= 0) != dim:
        raise ValueError("its chosen columns do not match its weights")
    if header["columns"] is not None and len(header["columns"]) != dim:
        raise ValueError("its column names do not match its weights")
    return Network(weights, layout, scaling, arrays=arrays, **{k: header[k] for k in _DESCRIBED})


def _pack(name: str, record: Any) -> dict[str, Array]:
    values = {field.name: getattr(record, field.name) for field in fields(record)} if record else {}
    return {
        f"{name}.{key}": np.asarray(value) for key, value in values.items() if value is not None
    }


def _group(name: str, archive: Mapping[str, Array]) -> dict[str, Array]:
    prefix = f"{name}."
    return {key.removeprefix(prefix): archive[key] for key in archive if key.startswith(prefix)}


def _unpack(name: str, archive: Mapping[str, Array]) -> dict[str, Any]:
    return {key: v.item() if v.ndim == 0 else v for key, v in _group(name, archive).items()}
