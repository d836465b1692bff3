"""somsim apply"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from somsim.cli.arguments import (
    Clusters,
    Data,
    DataSettings,
    Force,
    NetworkFile,
    explaining_table_options,
    reading_options,
)
from somsim.errors import SomsimError

if TYPE_CHECKING:
    import polars

    from somsim.signals.table import Table

_OTHER_FORMATS = (".gz", ".json", ".npy", ".npz", ".ods", ".parquet", ".tsv", ".xls", ".xlsx")


@explaining_table_options()
def apply(
    network: NetworkFile,
    data: Data,
    out: Annotated[
        Path | None, Option(metavar="FILE.csv", help="[default: standard output]")
    ] = None,
    fill: Annotated[
        bool, Option("--fill", help="Add the network's columns, with gaps filled from the winner.")
    ] = False,
    clusters: Clusters = None,
    settings: DataSettings = None,
    force: Force = False,
) -> None:
    """Give each row of a table its unit, cluster and answers: one row out for each row in."""
    from somsim.cli.run import prepare
    from somsim.csv_files import csv_chunks, write_csv
    from somsim.files import refuse_to_replace, with_parts
    from somsim.network.assignment import assignment
    from somsim.network.file import load_network
    from somsim.text import printable
    from somsim.views.terminal import say

    prepare(None)
    if out is not None:
        refuse_to_replace(out, [network, *with_parts([data])], force)
        if out.suffix.lower() in _OTHER_FORMATS:
            raise SomsimError(f"--out {out}: the table is written as CSV. End its name with .csv.")
    net = load_network(network)
    if clusters is not None:
        net.arrays["clusters"] = net.clusters(clusters)
    tally = _Tally()
    tables = map(tally.note, net.read_batches(data, **reading_options(settings)))
    frames = map(tally.count, assignment(net, tables, fill=fill))
    if out is not None:
        write_csv(out, frames)
        say(f"Wrote {tally.rows:,} rows to {out}")
    elif sys.stdout.isatty():
        sys.stdout.writelines(printable(chunk.decode()) for chunk in csv_chunks(frames))
    else:
        sys.stdout.buffer.writelines(csv_chunks(frames))
    for note in tally.notes:
        say(note, stderr=True)
    if tally.empty:
        say(f"Rows with no values, which got the unit -1: {tally.empty:,}", stderr=True)


class _Tally:
    """What there is to tell once all batches have passed."""

    def __init__(self) -> None:
        self.rows = self.empty = 0
        self.notes: list[str] = []

    def note(self, table: "Table") -> "Table":
        self.notes = table.notes
        return table

    def count(self, frame: "polars.DataFrame") -> "polars.DataFrame":
        self.rows += len(frame)
        self.empty += int((frame["unit"] < 0).sum())
        return frame
