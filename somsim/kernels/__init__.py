"""What a plugin's own kernel can use: the decorators, vectors and the codebook."""

from somsim.arrays import aligned
from somsim.kernels import codebook, vectors
from somsim.kernels.jit import inlined, kernel, subroutine
from somsim.kernels.tiles import Codebook
from somsim.kernels.wide import prefetch

__all__ = [
    "Codebook",
    "aligned",
    "codebook",
    "inlined",
    "kernel",
    "prefetch",
    "subroutine",
    "vectors",
]
