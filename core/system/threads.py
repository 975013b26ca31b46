"""Keeping the numerical libraries' thread pools out of the networks' way."""

import cv2
from threadpoolctl import ThreadpoolController


def stop_competing_for_cores() -> None:
    """Make OpenCV, and the OpenBLAS of NumPy and SciPy, work on the calling thread alone.

    Their jobs here are small, and after each one their idle threads spin on cores that the
    networks need. It holds for the libraries that have been imported so far.
    """
    cv2.setNumThreads(1)
    ThreadpoolController().select(prefix="libscipy_openblas").limit(limits=1)
