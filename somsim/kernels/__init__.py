"""What a plugin's own kernel can use: the decorator, vectors and the codebook."""

from somsim.kernels import vectors
from somsim.kernels.jit import kernel

__all__ = ["kernel", "vectors"]
