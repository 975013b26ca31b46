"""The glazes and printed labels of the demo's objects."""

import cv2
import numpy as np
from numpy.random import Generator

from core.frame import Picture

Color = tuple[int, int, int]
Scheme = tuple[Color, Color]  # a main colour, and an accent from across the colour wheel

WHITE: Color = (246, 243, 235)
INK: Color = (38, 42, 56)
STEEL: Color = (196, 200, 208)
_COLORS: tuple[Color, ...] = (
    (214, 48, 49),
    (240, 128, 36),
    (246, 196, 48),
    (104, 176, 66),
    (22, 140, 96),
    (24, 166, 176),
    (44, 120, 214),
    (46, 64, 150),
    (134, 78, 184),
    (232, 92, 140),
)

_DRAWN_PX_PER_M = 2400
_SHRINK = 3  # to about a camera pixel, so that fine print does not shimmer


def scheme(rng: Generator, number: int) -> Scheme:
    """One of a shuffled set. From equal generators, neighbouring numbers differ in colour."""
    main = rng.permutation(len(_COLORS))[number % len(_COLORS)]
    return _COLORS[main], _COLORS[(main + 3 + number % 5) % len(_COLORS)]


def plain(color: Color) -> Picture:
    return np.full((2, 2, 3), color, np.uint8)


class Sheet:
    """A label being drawn. Places are fractions of its width and height, from the top left."""

    def __init__(self, width_m: float, height_m: float, color: Color) -> None:
        self._size = np.rint(np.array([width_m, height_m]) * _DRAWN_PX_PER_M).astype(int)
        self._ink = cv2.resize(plain(color), self._size)

    def block(self, left: float, top: float, right: float, bottom: float, color: Color) -> None:
        cv2.rectangle(self._ink, self._at(left, top), self._at(right, bottom), color, cv2.FILLED)

    def band(self, top: float, bottom: float, color: Color) -> None:
        self.block(0, top, 1, bottom, color)

    def wave(self, top: float, bottom: float, swell: float, color: Color) -> None:
        xs = np.linspace(0, 1, 48)
        ys = swell * np.sin(2 * np.pi * xs)
        outline = np.column_stack([np.r_[xs, xs[::-1]], np.r_[top + ys, bottom + ys[::-1]]])
        cv2.fillPoly(self._ink, [np.rint(outline * self._size).astype(np.int32)], color)

    def disc(self, x: float, y: float, radius: float, color: Color) -> None:
        """The radius is a fraction of the width."""
        cv2.circle(self._ink, self._at(x, y), round(radius * self._size[0]), color, cv2.FILLED)

    def word(self, text: str, y: float, width: float, color: Color) -> None:
        """Centred on the sheet, at this height and this wide."""
        font = cv2.FONT_HERSHEY_DUPLEX
        scale = width * self._size[0] / cv2.getTextSize(text, font, 1, 2)[0][0]
        weight = max(2, round(2.5 * scale))
        (wide, tall), _ = cv2.getTextSize(text, font, scale, weight)
        x, middle = self._at(0.5, y)
        cv2.putText(
            self._ink, text, (x - wide // 2, middle + tall // 3), font, scale, color, weight
        )

    def printed(self) -> Picture:
        return cv2.resize(self._ink, self._size // _SHRINK, interpolation=cv2.INTER_AREA)

    def _at(self, x: float, y: float) -> tuple[int, int]:
        return round(x * self._size[0]), round(y * self._size[1])


def pottery(rng: Generator, colors: Scheme, girth_m: float, height_m: float) -> Picture:
    main, accent = colors
    style = rng.choice(["plain", "stripes", "dots", "dipped"])
    sheet = Sheet(girth_m / 8, height_m, main)
    if style == "stripes":
        sheet.band(0.2, 0.27, WHITE)
        sheet.band(0.33, 0.36, WHITE)
    elif style == "dots":
        for x, y in (0.25, 0.25), (0.75, 0.47), (0.25, 0.69):
            sheet.disc(x, y, 0.16, WHITE)
    elif style == "dipped":
        sheet.band(0, 0.4, WHITE)
        sheet.band(0.4, 0.45, accent)
    return np.tile(sheet.printed(), (1, 8, 1))


def can_label(rng: Generator, colors: Scheme, girth_m: float, height_m: float) -> Picture:
    main, accent = colors
    sheet = Sheet(girth_m / 2, height_m, main)
    sheet.wave(0.66, 1.1, 0.05, WHITE)
    sheet.wave(0.72, 1.1, 0.06, accent)
    for x, y, radius in rng.uniform((0.05, 0.06, 0.01), (0.95, 0.22, 0.035), (7, 3)):
        sheet.disc(x, y, radius, WHITE)
    sheet.word(rng.choice(["FIZZ", "SODA", "COLA", "POP!", "ZEST"]), 0.42, 0.56, WHITE)
    return np.tile(sheet.printed(), (1, 2, 1))


def bottle_label(rng: Generator, colors: Scheme, girth_m: float, height_m: float) -> Picture:
    main, accent = colors
    sheet = Sheet(girth_m / 2, height_m, WHITE)
    sheet.band(0, 0.09, main)
    sheet.band(0.91, 1, main)
    sheet.disc(0.5, 0.68, 0.1, accent)
    sheet.word(rng.choice(["AQUA", "JUICE", "TONIC", "CIDER"]), 0.32, 0.56, INK)
    return np.tile(sheet.printed(), (1, 2, 1))


def carton(
    rng: Generator, colors: Scheme, length_m: float, width_m: float, height_m: float
) -> Picture:
    """A face and a side, twice."""
    main, accent = colors
    face = Sheet(length_m, height_m, main)
    face.wave(0.74, 1.1, 0.03, accent)
    face.disc(0.5, 0.6, 0.27, WHITE)
    for angle in np.linspace(0, 2 * np.pi, 6, endpoint=False):
        x, y = 0.14 * np.cos(angle), 0.14 * np.sin(angle) * length_m / height_m
        face.disc(0.5 + x, 0.6 + y, 0.06, accent)
    face.disc(0.5, 0.6, 0.06, main)
    face.word(rng.choice(["OATS", "CRISP", "PASTA", "RICE", "BRAN"]), 0.17, 0.76, WHITE)
    face.word("every morning", 0.31, 0.66, WHITE)
    side = Sheet(width_m, height_m, main)
    side.band(0.74, 1, accent)
    side.block(0.15, 0.12, 0.85, 0.62, accent)
    for y in np.linspace(0.17, 0.56, 8):
        side.block(0.24, y, rng.uniform(0.5, 0.76), y + 0.012, main)
    return np.hstack([face.printed(), side.printed()] * 2)


def ball_skin(rng: Generator, colors: Scheme, girth_m: float) -> Picture:
    main, accent = colors
    sheet = Sheet(girth_m / 2, girth_m / 2, main)
    style = rng.choice(["gores", "belt", "seam"])
    if style == "gores":
        sheet.block(0.25, 0, 1, 1, WHITE)
        sheet.block(0.5, 0, 0.75, 1, accent)
        sheet.band(0, 0.08, WHITE)
    elif style == "belt":
        sheet.band(0.36, 0.64, WHITE)
        sheet.band(0.44, 0.56, accent)
    else:
        sheet.wave(0.475, 0.525, 0.2, WHITE)
    return np.tile(sheet.printed(), (1, 2, 1))
