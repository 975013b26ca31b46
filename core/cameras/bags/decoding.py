"""How the messages of one recorded camera become frames."""

from dataclasses import astuple, replace
from typing import Any

import numpy as np

from core import images
from core.cameras import ros_images
from core.cameras.bags.bag import Bag
from core.cameras.bags.extrinsics import depth_to_color
from core.cameras.bags.topics import Stream, is_aligned
from core.cameras.camera import Calibration, CameraError, NeedsCalibration
from core.cameras.folders.calibrating import Look, settle
from core.cameras.folders.claims import Claim
from core.enlarging import Size, enlarged, is_same_shape
from core.frame import Doubles, Frame, Intrinsics

_ORIGIN = "the recording"
_SAME_LENS = 0.02  # of the focal length


class Decoder:
    def __init__(self, bag: Bag, color: Stream, depth: Stream, given: Calibration) -> None:
        self._names = f"{depth.name} of {bag.path}", color.name
        rgb, numbers = ros_images.color_of(color.first), ros_images.depth_numbers(depth.first)
        self._size = size = rgb.shape[1], rgb.shape[0]
        depth_size = numbers.shape[1], numbers.shape[0]
        lens, problem = _lens_of(color, size)
        depth_lens, _ = _lens_of(depth, depth_size)
        if is_aligned(depth) and depth_lens and not lens:
            lens, problem = _lens_of(depth, size)
        scale = ros_images.usual_depth_scale(numbers)
        stated = Calibration(scale, lens, rotated_bits=False, trust_depth_scale=True)
        self._view: tuple[Intrinsics, Doubles] | None = None  # where depth has one of its own
        if depth_lens and not is_aligned(depth):
            known = given.over(replace(stated, trust_depth_scale=None))
            to_color = depth_to_color(bag, color, depth)
            if to_color is not None or _differ(depth_lens, depth_size, known.intrinsics, size):
                self._view = depth_lens, _or_nearby(to_color, self._names[0], known)
        if self._view or is_aligned(depth):
            stated = replace(stated, trust_alignment=True)
        look = Look(self._names[0], numbers, size, lambda: rgb)
        self.calibrated = settle(bag.path, [look], given, [Claim(_ORIGIN, stated, problem=problem)])
        if self._view:
            note = f"{self.calibrated.note} Depth is aligned to colour as it is read."
            self.calibrated = replace(self.calibrated, note=note)

    def frame(self, color: Any, depth: Any, index: int) -> Frame:
        rgb, numbers = ros_images.color_of(color), ros_images.depth_numbers(depth)
        if rgb.shape[1::-1] != self._size:
            raise CameraError(f"The images of {self._names[1]} change their size at frame {index}.")
        lens, scale = self.calibrated.intrinsics, self.calibrated.depth_scale
        if self._view:
            from core.cameras.bags.registration import registered  # which compiles a kernel

            own = images.to_millimetres(numbers, scale)
            depth_mm = registered(own, *self._view, lens, self._size)
        else:
            depth_mm = images.to_millimetres(enlarged(numbers, self._size, *self._names), scale)
        header = ros_images.header_of(color)
        return Frame(rgb, depth_mm, lens, ros_images.stamp_s(color), index, header=header)


def _lens_of(stream: Stream, size: Size) -> tuple[Intrinsics | None, str]:
    """Or else why there is none."""
    if stream.info is None:
        return None, f"{stream.space}/camera_info was not recorded."
    try:
        return ros_images.intrinsics_of(stream.info, size), ""
    except CameraError as error:
        return None, str(error)


def _differ(lens: Intrinsics, size: Size, other: Intrinsics | None, other_size: Size) -> bool:
    if other is None:
        return False
    alike = lens.scaled(other_size[0] / size[0], other_size[1] / size[1])
    is_alike = np.allclose(astuple(alike), astuple(other), 0, _SAME_LENS * other.fx)
    return not (is_alike and is_same_shape(size, other_size))


def _or_nearby(to_color: Doubles | None, name: str, known: Calibration) -> Doubles:
    if to_color is None and not known.trust_alignment:
        raise NeedsCalibration(
            f"The depth in {name} is not aligned to colour, and the recording does not say where "
            "its lens is. Record /tf_static too, or aligned depth (align_depth.enable:=true).",
            "To align it as if both lenses were in one place, give --trust-alignment.",
            known,
        )
    return np.eye(4) if to_color is None else to_color
