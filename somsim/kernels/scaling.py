"""Taking rows to the training space in one sweep."""

from somsim.arrays import Array
from somsim.kernels.jit import kernel


@kernel(allocates=False)
def shift_and_divide(values: Array, offset: Array, spread: Array, out: Array) -> None:
    for i in range(values.shape[0]):
        for j in range(values.shape[1]):
            out[i, j] = (values[i, j] - offset[j]) / spread[j]
