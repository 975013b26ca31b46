"""The decorator for loops over pixels."""

from numba import njit

# Compiled once and kept on disk; other threads run meanwhile; division is not checked.
kernel = njit(cache=True, nogil=True, error_model="numpy")
