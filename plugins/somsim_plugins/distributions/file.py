"""The rows of a file."""

from somsim.plugin import Dataset, InputPath, Table, TableOptions, read_table


class File(Dataset, TableOptions):
    """A table in a file. Its numeric columns are the signals."""

    kind = "file"

    path: InputPath
    """The file, relative to the scenario."""

    def read(self) -> Table:
        return read_table(self.path, self)
