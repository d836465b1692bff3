"""somsim export"""

from pathlib import Path
from typing import Annotated

from typer import Option

from somsim.cli.arguments import (
    DataSettings,
    Force,
    NetworkFile,
    explaining_table_options,
    reading_options,
)

_OUT = "Its ending names the format: .csv, .graphml, .cod, .dat, .wts, .umx, .bm or .npz."
_SPACE = "The data's own units, or the scaled ones that the network was trained in."


@explaining_table_options()
def export(
    network: NetworkFile,
    out: Annotated[Path, Option(metavar="FILE", help=_OUT)],
    data: Annotated[
        Path | None, Option(metavar="TABLE", help="The rows to write, for .dat and .bm.")
    ] = None,
    space: Annotated[str | None, Option(metavar="original|scaled", help=_SPACE)] = None,
    base: Annotated[int, Option(help="For .bm: the number of the first row and column.")] = 0,
    settings: DataSettings = None,
    force: Force = False,
) -> None:
    """Write a network in another program's format, and say what that cannot hold."""
    from somsim.files import refuse_to_replace, with_parts
    from somsim.network.export import export_network
    from somsim.network.file import load_network
    from somsim.views.terminal import say

    refuse_to_replace(out, [network, *with_parts([data])], force)
    net = load_network(network)
    table = None if data is None else net.read(data, **reading_options(settings))
    for loss in export_network(net, out, table, space, base):
        say(f"Warning: {loss}", stderr=True)
    say(f"Wrote {out}")
