"""Whichever Kinect is there: a v2, or else a v1."""

from core.cameras.camera import CameraSettings
from core.cameras.diagnosis import Cause, Trouble, Unavailable
from core.cameras.drivers import kinect1, kinect2
from core.cameras.drivers.kinect_shared import NEAREST_M
from core.frame import Frame

_NOT_SET_UP = (Cause.NO_BINDING, Cause.NO_LIBRARY, Cause.NO_DEVICE)


class AnyKinect:
    nearest_m = NEAREST_M

    def __init__(self, address: str, settings: CameraSettings) -> None:
        self._v2 = kinect2.Kinect2(address, settings)
        self._v1 = kinect1.Kinect1(address, settings)
        self._chosen: kinect1.Kinect1 | kinect2.Kinect2 = self._v2
        self.remark = self._v2.remark

    def open(self) -> None:
        try:
            self._v2.open()
        except Unavailable as of_v2:
            self._chosen, self.remark = self._v1, ""
            try:
                self._v1.open()
            except Unavailable as of_v1:
                raise Unavailable(_what_matters(of_v2.trouble, of_v1.trouble)) from None

    def read(self, timeout_s: float) -> Frame:
        return self._chosen.read(timeout_s)

    def close(self) -> None:
        self._chosen.close()


make_driver = AnyKinect


def _what_matters(of_v2: Trouble, of_v1: Trouble) -> Trouble:
    """The trouble of the model that is plugged in, or of both if that cannot be told."""
    for trouble, model in ((of_v2, kinect2.MODEL), (of_v1, kinect1.MODEL)):
        if trouble.cause not in _NOT_SET_UP or model.plugged_in():
            return trouble
    remedy = f"\n\nKinect v2 (Xbox One): {of_v2}\n\nKinect v1 (Xbox 360): {of_v1}"
    return Trouble(of_v2.cause, "No Kinect is ready.", remedy)
