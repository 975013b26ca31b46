"""Boxes as they are typed on the command line."""

from typing import TYPE_CHECKING

from core.system.errors import UserError

if TYPE_CHECKING:
    from core.frame import Box


SMALLEST_SIDE = 4


def parse_box(text: str) -> "Box":
    from core.frame import Box

    try:
        left, top, right, bottom = map(int, text.replace(",", " ").split())
    except ValueError as error:
        raise UserError(
            f"--box takes four whole numbers, such as 200,150,330,280, not {text!r}."
        ) from error
    box = Box(left, top, right, bottom)
    if not box.area:
        raise UserError(f"--box {text} is empty or inverted. The order is left,top,right,bottom.")
    return box


def visible_part(box: "Box", bounds: "Box") -> "Box":

    typed, shown = ",".join(map(str, box)), box.intersection(bounds)
    if min(box.width, box.height) < SMALLEST_SIDE:
        raise UserError(f"--box {typed} is too small: the least is {SMALLEST_SIDE} pixels a side.")
    if min(shown.width, shown.height) < SMALLEST_SIDE:
        raise UserError(f"--box {typed} lies outside the {bounds.width}x{bounds.height} frame.")
    return shown
