"""Drawing the room and a set of bodies as a pinhole camera sees them."""

import threading
from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from core.cameras.demo import raster
from core.cameras.demo.lanes import OPAQUE, Texels, channels
from core.cameras.demo.meshes import Body, Points
from core.cameras.demo.room import Panel
from core.cameras.demo.scenery import assemble
from core.frame import Intrinsics


class Renderer:
    def __init__(
        self, bodies: Sequence[Body], size: tuple[int, int], intrinsics: Intrinsics
    ) -> None:
        self._scenery = assemble(bodies)
        self._size = size
        samples = raster.LINES * size[1], size[0]
        self._scratch = raster.Scratch(
            np.empty((len(self._scenery.vertices), 5), np.float32),
            np.empty(samples, np.float32),
            np.empty(samples, np.int32),
        )
        self._scratch_lock = threading.Lock()
        self._lens = np.array(
            [
                (intrinsics.fx, 0, intrinsics.cx, 0),
                (0, intrinsics.fy, intrinsics.cy, 0),
                (0, 0, 1, 0),
            ]
        )

    def draw(
        self, table: Panel, wall: Panel, camera: Points, poses: Mapping[int, Points]
    ) -> raster.Canvas:
        """Draw the room from this viewpoint, then numbered bodies at their poses in the camera."""
        canvas = self._draw_room(table, wall, self._lens @ np.linalg.inv(camera))
        views = np.zeros((len(self._scenery.starts), 5, 4), np.float32)
        for number, pose in poses.items():
            views[number, :3], views[number, 3:, :3] = self._lens @ pose, pose[:2, :3]
        order = np.array(sorted(poses, key=lambda number: -poses[number][2, 3]), np.int32)
        with self._scratch_lock:
            raster.draw_bodies(canvas, self._scenery, order, views, self._scratch)
        return canvas

    def _draw_room(self, table: Panel, wall: Panel, projection: Points) -> raster.Canvas:
        width, height = self._size
        to_table, to_wall = np.linalg.inv(
            [projection @ table.placement, projection @ wall.placement]
        )
        far_corners = projection @ table.placement @ [(0, table.texture.shape[1]), (0, 0), (1, 1)]
        first_row = int(np.clip(min(far_corners[1] / far_corners[2]), 0, height - 1))
        top = np.zeros((height, width), np.uint32)
        _warp(table.texture, to_table @ [(1, 0, 0), (0, 1, first_row), (0, 0, 1)], top[first_row:])
        # The table's outline has no dents, so a row that it covers at both ends hides the wall.
        open_rows = np.count_nonzero(np.minimum(top[:, 0], top[:, -1]) >> 24 < OPAQUE)
        behind = np.empty_like(top[: open_rows + 1])
        _warp(wall.texture, to_wall, behind)
        canvas = raster.Canvas(top, np.empty(top.shape, np.float32), np.empty(top.shape, np.int16))
        raster.join_panels(canvas, behind, np.array([to_table[2], to_wall[2]], np.float32))
        return canvas


def _warp(texture: Texels, to_texel: Points, image: Texels) -> None:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    cv2.warpPerspective(
        channels(texture), to_texel, image.shape[::-1], channels(image), flags, cv2.BORDER_REPLICATE
    )
