"""The decorator for loops over pixels: `@kernel`, or `@kernel(fastmath=True)`."""

import os
from functools import partial

import numba

from core.folders import cache_folder

# Left to itself, Numba keeps what it compiles beside the source, in the install folder.
os.environ.setdefault("NUMBA_CACHE_DIR", str(cache_folder() / "kernels"))
numba.config.reload_config()

# Compiled once and kept on disk; other threads run meanwhile; division is not checked.
kernel = partial(numba.njit, cache=True, nogil=True, error_model="numpy")
