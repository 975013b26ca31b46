"""A printed ChArUco board, which sets the user's coordinates by being seen.

The origin is the pattern's lower left corner; x runs along its long side, y along its short side,
and z out of the paper. Distances come from depth, so the size of the print does not matter.
"""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from core.frame import Doubles, Floats, Frame, Picture
from core.locating.transform import Matrix, as_matrix
from core.system.errors import UserError
from core.system.files import replacing

COLUMNS, ROWS = 7, 5
SQUARE_PIXELS = 390  # 33 mm at this many dots per inch, so that it fits A4 and Letter paper
DOTS_PER_INCH = 300
MARGIN_PIXELS = 170
FEWEST_CORNERS = 8
FEWEST_READINGS = 200
LARGEST_ERROR = 0.1  # of a square, as a root mean square over the corners


def board_picture() -> Picture:
    size = (COLUMNS * SQUARE_PIXELS, ROWS * SQUARE_PIXELS)
    page = np.pad(_board().generateImage(size), MARGIN_PIXELS, constant_values=255)
    left, bottom = MARGIN_PIXELS - 70, MARGIN_PIXELS + size[1] + 70
    for name, tip, label in (
        ("x", (left + 460, bottom), (left + 490, bottom + 22)),
        ("y", (left, bottom - 460), (left - 24, bottom - 510)),
    ):
        cv2.arrowedLine(page, (left, bottom), tip, 0, 6, cv2.LINE_AA, tipLength=0.08)
        cv2.putText(page, name, label, cv2.FONT_HERSHEY_SIMPLEX, 3, 0, 6, cv2.LINE_AA)
    return cv2.cvtColor(page, cv2.COLOR_GRAY2RGB)


def save_board(path: Path) -> None:
    """Write it as a PNG that prints at its proper size."""
    try:
        with replacing(path) as scratch:
            picture = Image.fromarray(board_picture())
            picture.save(scratch, "PNG", dpi=(DOTS_PER_INCH, DOTS_PER_INCH))
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from error


def board_transform(frame: Frame) -> Matrix:
    """From the camera's coordinates to those of the board in this frame."""
    board = _board()
    gray = cv2.cvtColor(frame.rgb, cv2.COLOR_RGB2GRAY)
    corners, ids, _, _ = cv2.aruco.CharucoDetector(board).detectBoard(gray)
    if ids is None or len(ids) < FEWEST_CORNERS:
        raise UserError("The board is not in view. Lay it flat, well lit, and within a metre.")
    pixels = corners.reshape(-1, 2)
    rays = _rays(frame, pixels)
    seen = rays / (rays @ _plane_within(frame, pixels))[:, None]
    # OpenCV counts the board's rows downwards.
    printed = board.getChessboardCorners()[ids.ravel()] * (1, -1, 1) + (0, ROWS, 0)
    return _alignment(seen, printed)


def _board() -> "cv2.aruco.CharucoBoard":
    markers = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
    return cv2.aruco.CharucoBoard((COLUMNS, ROWS), 1.0, 0.75, markers)


def _rays(frame: Frame, pixels: Floats) -> Doubles:
    camera = frame.intrinsics
    offsets = (pixels - (camera.cx, camera.cy)) / (camera.fx, camera.fy)
    return np.column_stack([offsets, np.ones(len(pixels))])


def _plane_within(frame: Frame, corners: Floats) -> Doubles:
    """The plane's inverse depth along a ray is its product with the result."""
    inside = np.zeros(frame.depth_mm.shape, np.uint8)
    cv2.fillConvexPoly(inside, cv2.convexHull(corners.round().astype(np.int32)), 1)
    rows, columns = np.nonzero(inside & (frame.depth_mm > 0))
    if len(rows) < FEWEST_READINGS:
        raise UserError("The board has no depth. Move it further from the camera.")
    rays = _rays(frame, np.column_stack([columns, rows]).astype(np.float32))
    inverse = 1000 / frame.depth_mm[rows, columns]
    errors = np.abs(rays @ np.linalg.lstsq(rays, inverse)[0] - inverse)
    best = errors <= np.quantile(errors, 0.8)
    return np.linalg.lstsq(rays[best], inverse[best])[0]


def _alignment(seen: Doubles, printed: Doubles) -> Matrix:
    """Kabsch's rotation, with the side of a square as one more unknown."""
    seen_offsets, printed_offsets = seen - seen.mean(0), printed - printed.mean(0)
    left, _, right = np.linalg.svd(printed_offsets.T @ seen_offsets)
    rotation = left @ np.diag([1, 1, np.linalg.det(left @ right)]) @ right
    square_m = np.linalg.norm(seen_offsets) / np.linalg.norm(printed_offsets)
    misses = seen_offsets @ rotation.T / square_m - printed_offsets
    if np.sqrt((misses**2).sum(1).mean()) > LARGEST_ERROR:
        raise UserError(
            "The board looks bent or stretched. Print it in proportion and lay it flat."
        )
    matrix = np.eye(4)
    matrix[:3, :3] = rotation
    matrix[:3, 3] = printed.mean(0) * square_m - rotation @ seen.mean(0)
    return as_matrix(matrix)
