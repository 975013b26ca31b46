"""The kinds of object on the demo's table. Each stands on z = 0, and its front faces -y."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from core.cameras.demo import paints
from core.cameras.demo.meshes import Body, Part, arc, ellipsoid, lathe, pose, tube
from core.cameras.demo.paints import INK, STEEL, WHITE, Scheme, plain

_STANDING = (0.8, 1.0)  # the table keeps some daylight from an object's foot


def mug(rng: Generator, colors: Scheme) -> Body:
    radius, height, wall = rng.uniform(0.039, 0.046), rng.uniform(0.088, 0.106), 0.005
    foot = radius * rng.uniform(0.84, 1)
    glaze = paints.pottery(rng, colors, 2 * np.pi * radius, height)
    lip = (radius - wall / 2, height - wall / 2)
    outside = lathe(arc((foot - 0.008, 0.008), 0.008, -90, 0, 4), arc(lip, wall / 2, 0, 90, 3))
    inside = lathe(arc(lip, wall / 2, 90, 180, 3), (foot - wall, 0.014), (0.02, 0.008), (0, 0.008))
    bend = arc((0, 0.53 * height), (0.032, 0.3 * height), -90, 90, 13)
    bend[:, 0] += np.interp(bend[:, 1], (0.008, height), (foot, radius)) - wall / 2
    handle = tube(np.insert(bend, 1, 0, axis=1), 0.0062, across=(0, 1, 0))
    return (
        Part(outside, glaze, 0.9, _STANDING),
        Part(inside, plain(WHITE), 0.4, (1.0, 0.4)),
        Part(handle, np.tile(glaze[-1, 0], (2, 2, 1)), 0.9, (0.8, 1.0)),
    )


def bowl(rng: Generator, colors: Scheme) -> Body:
    radius, height, wall = rng.uniform(0.068, 0.08), rng.uniform(0.054, 0.068), 0.005
    belly = arc((0, height), (radius, height), -62, -4, 8)
    lip = belly[-1] + (-wall / 2, 0.001)
    outside = lathe((belly[0, 0] - 0.001, 0), belly, arc(lip, wall / 2, 30, 90, 2))
    hollow = arc((0, height), (radius - wall, height - wall), -5, -90, 9)
    glaze = paints.pottery(rng, colors, 2 * np.pi * radius, 1.3 * height)
    lining = np.full((20, 2, 3), WHITE, np.uint8)
    lining[-1:] = glaze[-1, 0]
    return (
        Part(outside, glaze, 0.9, _STANDING),
        Part(lathe(arc(lip, wall / 2, 90, 150, 2), hollow), lining, 0.6, (1.0, 0.8)),
    )


def can(rng: Generator, colors: Scheme) -> Body:
    radius, height = rng.uniform(0.031, 0.036), rng.uniform(0.11, 0.13)
    neck, shoulder = radius - 0.005, height - 0.015
    side = lathe(
        (radius, 0.007),
        (radius, shoulder),
        (radius - 0.001, shoulder + 0.004),
        (neck, height - 0.004),
    )
    rim = arc((neck - 0.001, height - 0.002), 0.002, -45, 200, 5)
    lid = lathe(rim, (neck - 0.005, height - 0.005), (0, height - 0.004))
    return (
        Part(lathe((neck, 0), (radius, 0.007)), plain(STEEL), 0.5, (0.6, 0.8)),
        Part(side, paints.can_label(rng, colors, 2 * np.pi * radius, height), 1.0, _STANDING),
        Part(lid, plain(STEEL), 1.0, (1.0, 0.8)),
        Part(ellipsoid((0, 0.005, height - 0.003), (0.006, 0.011, 0.001), 10), plain(STEEL), 1.0),
        Part(ellipsoid((0, -0.012, height - 0.004), (0.008, 0.006, 0.001), 10), plain(INK), 0.0),
    )


def box(rng: Generator, colors: Scheme) -> Body:
    length, width, height = rng.uniform((0.11, 0.045, 0.15), (0.14, 0.065, 0.2))
    crease = 0.002
    reach = length / 2 - crease, width / 2 - crease
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * reach
    turns = [arc(corner, crease, 90 * i + 180, 90 * i + 270, 2) for i, corner in enumerate(corners)]
    outline = np.vstack(turns)
    section = np.vstack([outline[1:], outline[:2]])
    card = paints.carton(rng, colors, length, width, height)
    top = lathe((1, height - crease), (0.97, height), (0.8, height), (0, height), section=section)
    return (
        Part(lathe((1, 0), (1, height - crease), section=section), card, 0.15, (0.94, 1.14)),
        Part(top, np.tile(card[0, 0], (2, 2, 1)), 0.15),
    )


def ball(rng: Generator, colors: Scheme) -> Body:
    radius = rng.uniform(0.04, 0.052)
    skin = Part(
        ellipsoid((0, 0, 0), radius, 32), paints.ball_skin(rng, colors, 2 * np.pi * radius), 0.8
    )
    return (skin.moved(pose((0, 0, radius), rng.normal(0, 0.6, 3))),)


def bottle(rng: Generator, colors: Scheme) -> Body:
    radius, height, neck = rng.uniform(0.03, 0.036), rng.uniform(0.19, 0.23), 0.0125
    shoulder, collar = height * rng.uniform(0.52, 0.62), height - 0.03
    steps = np.linspace(0, 1, 10)
    taper = neck + (radius - neck) * (1 + np.cos(np.pi * steps**1.3)) / 2
    glass = lathe(
        arc((radius - 0.008, 0.008), 0.008, -90, 0, 4),
        np.column_stack([taper, shoulder + (collar - shoulder) * steps]),
        (neck, height - 0.015),
    )
    cap = lathe(
        (neck, height - 0.018),
        (neck + 0.003, height - 0.017),
        arc((neck + 0.001, height - 0.002), 0.002, 0, 90, 3),
        (0, height),
    )
    low, high = 0.24 * shoulder, 0.9 * shoulder
    label = paints.bottle_label(rng, colors, 2 * np.pi * radius, high - low)
    tint, accent = colors
    return (
        Part(glass, plain(tint), 1.0, (0.55, 0.9)),
        Part(lathe((radius + 0.0006, low), (radius + 0.0006, high)), label, 0.2, (0.92, 1.0)),
        Part(cap, plain(accent), 0.5),
    )


def duck(rng: Generator, colors: Scheme) -> Body:
    rubber, bill = plain((255, 208, 36)), plain((250, 112, 28))
    tail = Part(ellipsoid((0, 0, 0), (0.03, 0.02, 0.013)), rubber, 0.5)
    parts = [
        Part(ellipsoid((0, 0, 0.033), (0.054, 0.04, 0.033), 24), rubber, 0.5, _STANDING),
        Part(ellipsoid((-0.024, 0, 0.08), 0.028), rubber, 0.5, (0.8, 1.0)),
        Part(ellipsoid((-0.052, 0, 0.075), (0.017, 0.015, 0.006), 12), bill, 0.5),
        tail.moved(pose((0.04, 0, 0.045), (0, -0.7, 0))),
    ]
    for side in -1, 1:
        wing = Part(ellipsoid((0, 0, 0), (0.03, 0.012, 0.016), 14), rubber, 0.5, (0.7, 1.0))
        parts.append(wing.moved(pose((0.006, side * 0.032, 0.042), (0, -0.25, 0))))
        parts.append(Part(ellipsoid((-0.04, side * 0.018, 0.09), 0.0048, 8), plain(INK), 1.0))
    scale = rng.uniform(1, 1.1)
    return tuple(part.moved(np.diag([scale, scale, scale, 1])) for part in parts)


MAKERS: dict[str, Callable[[Generator, Scheme], Body]] = {
    maker.__name__: maker for maker in (mug, bowl, can, box, ball, bottle, duck)
}
STRANGER = "duck"  # left out of the demo's teaching, so that there is something to call unknown
TAUGHT_KINDS = tuple(kind for kind in MAKERS if kind != STRANGER)
