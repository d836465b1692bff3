"""Start-up.

Each time is that of a whole process, with the kernels already in the cache. The yardstick is a
process that only imports numba.
"""

import subprocess
import sys
from functools import partial

from harness import Case

FIT = "import numpy, somsim; somsim.fit(numpy.random.default_rng(0).random((150, 4)), seed=0)"


def python(*arguments):
    return partial(subprocess.run, [sys.executable, *arguments], check=True, capture_output=True)


def cases():
    numba = {"import numba": python("-c", "import numba")}
    yield Case("somsim --help", python("-m", "somsim", "--help"), numba, limit=1)
    yield Case("somsim.fit, 150 x 4", python("-c", FIT), numba, limit=4)
