"""The decorators for loops over pixels."""

import os
from typing import Any

import numba

from core.system.folders import cache_folder

# Left to itself, Numba keeps what it compiles beside the source, in the install folder.
os.environ.setdefault("NUMBA_CACHE_DIR", str(cache_folder() / "kernels"))
numba.config.reload_config()

# Compiled once and kept on disk; other threads run meanwhile; division is not checked.
OPTIONS: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy"}
kernel = numba.njit(**OPTIONS)
fast_kernel = numba.njit(**OPTIONS, fastmath=True)  # may reorder arithmetic, and knows no NaN
