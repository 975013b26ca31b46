"""A frame as the bytes that a project stores."""

import hashlib
from dataclasses import dataclass
from typing import Self

import cv2

from core import images
from core.frame import Frame, Intrinsics
from core.samples import MILLIMETRES, FrameFiles

_STORED_AS = {".png": ".png", ".jpg": ".jpg", ".jpeg": ".jpg"}


@dataclass(frozen=True)
class EncodedFrame:
    color: bytes
    color_suffix: str | None  # None in depth-only data
    depth: bytes  # a 16-bit PNG of millimetres
    size: tuple[int, int]  # width, height
    intrinsics: Intrinsics
    time_s: float

    @classmethod
    def from_camera(cls, frame: Frame) -> Self:
        color, depth = images.encode_color(frame.rgb), images.encode_depth(frame.depth_mm)
        return cls(color, ".jpg", depth, frame.bounds[2:], frame.intrinsics, frame.time_s)

    @classmethod
    def from_files(cls, files: FrameFiles, size: tuple[int, int]) -> Self:
        """The files as they are where the project can hold them, else converted without loss."""
        is_plain = files.depth_scale == MILLIMETRES and not files.rotated_bits
        is_png = files.depth.suffix.lower() == ".png"
        if is_plain and is_png and images.read_size(files.depth) == size:
            depth = files.depth.read_bytes()
        else:
            depth = images.encode_depth(files.load_depth())
        return cls(*stored_color(files), depth, size, files.intrinsics, files.time_s)

    def digest(self) -> str:
        """By which an import knows a frame that the project already has."""
        digest = hashlib.sha256(self.color)
        digest.update(self.depth)
        return digest.hexdigest()[:32]


def stored_color(files: FrameFiles) -> tuple[bytes, str | None]:
    """The content and the suffix that the colour image has in a project."""
    if files.color is None:
        return b"", None
    if suffix := _STORED_AS.get(files.color.suffix.lower()):
        return files.color.read_bytes(), suffix
    bgr = cv2.cvtColor(images.read_color(files.color), cv2.COLOR_RGB2BGR)
    return cv2.imencode(".png", bgr)[1].tobytes(), ".png"
