"""Writing a network in other programs' formats, and saying what each cannot hold."""

from pathlib import Path

from somsim.errors import SomsimError
from somsim.files import whole
from somsim.network.export import esom, sompak, units
from somsim.network.export.request import Request
from somsim.network.network import Network
from somsim.signals.table import Table

WRITERS = {
    ".csv": units.write_csv,
    ".graphml": units.write_graphml,
    ".cod": sompak.write_cod,
    ".dat": sompak.write_dat,
    ".wts": esom.write_wts,
    ".umx": esom.write_umx,
    ".bm": esom.write_bm,
}


def export_network(
    net: Network, path: Path, table: Table | None = None, space: str | None = None, base: int = 0
) -> list[str]:
    """Write the format that the path's ending names, and return a sentence for each loss."""
    suffix = path.suffix.lower()
    if suffix not in (*WRITERS, ".npz"):
        raise SomsimError(f"{path}: end the name with one of {', '.join(WRITERS)} or .npz")
    if space not in (None, "original", "scaled"):
        raise SomsimError(f'space: must be "original" or "scaled", not {space!r}')
    if base not in (0, 1):
        raise SomsimError(f"base: must be 0 or 1, not {base!r}")
    if table is None and suffix in (".dat", ".bm"):
        raise SomsimError(f"a {suffix} file has a line for each row of a table. Give it as --data.")
    if table is not None and suffix not in (".dat", ".bm"):
        raise SomsimError(f"a {suffix} file holds no rows of a table. Leave out --data.")
    request = Request(net, suffix, table, space, base)
    if suffix == ".npz":
        net.save(path)
    else:
        with whole(path) as file:
            WRITERS[suffix](request, file)
    return list(dict.fromkeys(request.losses))
