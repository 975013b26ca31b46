"""Frames of exact boxes and balls, in a world with x right, y ahead and z up."""

from dataclasses import dataclass

import cv2
import numpy as np

from core.frame import Box, Frame, Intrinsics

RED, GREEN, BLUE, YELLOW = (200, 40, 40), (40, 170, 60), (40, 70, 200), (220, 210, 40)


@dataclass(frozen=True)
class Block:
    centre: tuple
    size: tuple
    color: tuple = (150, 150, 150)

    def depths(self, eye, rays):
        half = np.array(self.size) / 2
        ends = [(self.centre + side * half - eye) / rays for side in (-1, 1)]
        enter, leave = np.minimum(*ends).max(-1), np.maximum(*ends).min(-1)
        return np.where((enter < leave) & (enter > 0), enter, np.inf)


@dataclass(frozen=True)
class Ball:
    centre: tuple
    radius: float
    color: tuple = YELLOW

    def depths(self, eye, rays):
        offset, squares = self.centre - eye, (rays**2).sum(-1)
        along = rays @ offset / squares
        chord = along**2 - (offset @ offset - self.radius**2) / squares
        return np.where(chord > 0, along - np.sqrt(np.abs(chord)), np.inf)


TABLE = Block((0, 0, -0.02), (1.6, 1.0, 0.04))
WALL = Block((0, 0.55, 0), (5, 0.1, 5), (225, 225, 225))


def standing(x, y, size, color=RED, on=0.0):
    return Block((x, y, on + size[2] / 2), size, color)


@dataclass(frozen=True)
class Viewpoint:
    """Looks at a point from a distance, pitched down and turned to the left by degrees."""

    pitch: float = 35.0
    turn: float = 0.0
    distance: float = 0.9
    at: tuple = (0, 0, 0)
    width: int = 320

    @property
    def to_world(self):
        pitch, turn = np.radians([self.pitch, self.turn])
        right = np.array([np.cos(turn), np.sin(turn), 0])
        forward = np.array([-right[1] * np.cos(pitch), right[0] * np.cos(pitch), -np.sin(pitch)])
        matrix = np.eye(4)
        matrix[:3] = np.column_stack(
            [right, np.cross(forward, right), forward, self.at - self.distance * forward]
        )
        return matrix

    @property
    def intrinsics(self):
        focal = self.width * 0.85
        return Intrinsics(focal, focal, (self.width - 1) / 2, (self.width * 3 // 4 - 1) / 2)

    def shoot(self, *solids, noise=0.0012, seed=0):
        """The frame, and the box of what shows of each solid."""
        camera, pose = self.intrinsics, self.to_world
        rows, columns = np.indices((self.width * 3 // 4, self.width))
        x, y = (columns - camera.cx) / camera.fx, (rows - camera.cy) / camera.fy
        rays = np.dstack([x, y, np.ones_like(x)]) @ pose[:3, :3].T + 1e-12
        depths = np.array([solid.depths(pose[:3, 3], rays) for solid in solids])
        z = np.nan_to_num(depths.min(0), posinf=0)
        owners = np.where(z > 0, depths.argmin(0), len(solids))
        z += np.random.default_rng(seed).normal(0, noise, z.shape) * z**2
        rgb = np.array([solid.color for solid in solids] + [(0, 0, 0)], np.uint8)[owners]
        frame = Frame(rgb, (z * 1000).round().astype(np.uint16), camera)
        return frame, {solid: _box_of(owners == k) for k, solid in enumerate(solids)}


def _box_of(mask):
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    return Box(left, top, left + width, top + height)
