"""The layouts of square and hexagonal grids, which topologies and foreign files share."""

import numpy as np

from somsim.network.layout import Grid, Layout


def square_layout(
    shape: tuple[int, ...], wraps: tuple[bool, ...], kind: str = "lattice", hamming: bool = False
) -> Layout:
    """Return a lattice of any number of axes, whose edges run along the axes."""
    units = np.arange(np.prod(shape)).reshape(shape)
    edges = []
    for axis, wrap in enumerate(wraps):
        pairs = np.stack([units, np.roll(units, -1, axis)], axis=-1)
        edges.append((pairs if wrap else np.delete(pairs, -1, axis)).reshape(-1, 2))
    cells = np.column_stack(np.unravel_index(units.ravel(), shape))
    grid = Grid(shape, cells, np.ones(len(shape)), np.multiply(shape, wraps), hamming)
    return Layout(units.size, np.concatenate(edges), grid, kind)


def hex_layout(shape: tuple[int, ...], wraps: tuple[bool, ...]) -> Layout:
    """Return a hexagonal sheet whose odd rows lie half a step to the right."""
    rows, columns = shape
    units = np.arange(rows * columns)
    row, column = np.divmod(units, columns)
    edges = []
    for down, right in ((0, 1), (1, row % 2 - 1), (1, row % 2)):
        to_row, to_column = row + down, column + right
        inside = (wraps[0] | (to_row < rows)) & (wraps[1] | (to_column % columns == to_column))
        neighbours = to_row % rows * columns + to_column % columns
        edges.append(np.column_stack([units, neighbours])[inside])
    cells = np.column_stack([row, 2 * column + row % 2])
    grid = Grid(shape, cells, np.array([0.75, 0.25]), np.multiply((rows, 2 * columns), wraps))
    return Layout(len(units), np.concatenate(edges), grid, "hex")
