"""Telling a hand and its arm from what it holds.

An arm is a slim part that reaches in, through the air, from the picture's edge or from a body.
Skin of every tone has a hue between red and orange, which picks out the hand at its end. The
colours of that very hand then pick out its fingers.
"""

import numpy as np

from core.finding import patches as p
from core.finding.parts import Part
from core.finding.room import LONGEST_FACE_M
from core.regions.colors import SKIN, likeness

REACH_M = 1.5
THICKEST_ARM_M = 0.09
SHORTEST_ARM_M = 0.12
FINGER_M = 0.1
FINGER_BREADTH_M = 0.03
GRIP_M = 0.03


def take_out_arms(parts: list[Part]) -> tuple[list[Part], list[Part]]:
    """The other parts, with all that one hand holds joined into one; and the arms and hands."""
    taken: list[Part] = []
    for root in [part for part in parts if _reaches_in(part)]:
        arm = _arm_from(root) if root in parts else []
        if arm:
            limbs = arm + _fingers(arm[-1], [part for part in parts if part not in arm])
            held = _held_by(limbs)
            for limb in limbs:
                limb.set_apart()
            for piece in held[1:]:
                if piece.gap_m(held[0]) < GRIP_M:
                    held[0].absorb(piece)
            parts = [part for part in parts if part.labels and part not in limbs]
            taken += limbs
    return parts, taken


def _reaches_in(part: Part) -> bool:
    if part.stands or part.distance_m > REACH_M or part.share(p.BEFORE_ROOM) < 0.15:
        return False
    return part.share(p.CUT) > 0.03 or part.longest_m > LONGEST_FACE_M


def _arm_from(root: Part) -> list[Part]:
    """A bare arm, or a sleeve and the hand that comes out of it; otherwise nothing."""
    if _is_bare(root):
        return [root] if root.longest_m > max(SHORTEST_ARM_M, 3 * root.breadth_m) else []
    touched = [part for part, border in root.borders.items() if border.touching and _is_bare(part)]
    hand = max(touched, key=lambda part: part.pixels, default=None)
    if hand and hand.longest_m > FINGER_M / 2:
        return [root, hand]
    # A sleeve that fits closely makes one part with the hand.
    slim = root.longest_m > max(2 * SHORTEST_ARM_M, 4 * root.breadth_m)
    return [root] if slim and root.palette[SKIN].sum() > 0.1 else []


def _is_bare(part: Part) -> bool:
    slim = part.breadth_m < THICKEST_ARM_M / 2
    return slim and not part.stands and part.palette[SKIN].sum() > 0.6


def _fingers(hand: Part, others: list[Part]) -> list[Part]:
    skin = np.where(SKIN, hand.palette, 0)
    skin /= skin.sum()
    return [
        part
        for part in others
        if part.breadth_m < FINGER_BREADTH_M
        and not part.stands
        and part.gap_m(hand) < FINGER_M
        and max(part.bottom - hand.top, hand.bottom - part.top) < FINGER_M
        and likeness(part.palette, skin) > 0.5
    ]


def _held_by(limbs: list[Part]) -> list[Part]:
    """Largest first."""
    touched = (part for limb in limbs for part, border in limb.borders.items() if border.touching)
    held = [part for part in dict.fromkeys(touched) if part not in limbs and not part.stands]
    return sorted(held, key=lambda part: -part.pixels)
