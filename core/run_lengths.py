"""Masks as COCO's uncompressed run lengths."""

import numpy as np

from core.frame import Box, Mask


def run_lengths(mask: Mask, box: Box, bounds: Box) -> list[int]:
    """Of the whole picture, column by column, starting with a run of background."""
    columns = np.zeros((box.width, bounds.height), np.bool_)
    columns[:, box.top : box.bottom] = mask.T
    edges = np.flatnonzero(np.diff(columns.ravel(), prepend=False, append=False))
    edges += box.left * bounds.height
    return np.diff(edges[edges < bounds.area], prepend=0, append=bounds.area).tolist()
