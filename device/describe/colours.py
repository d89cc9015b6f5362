"""Naming the colour of what the camera sees, and keeping colour out of a site's own words."""

import re
from dataclasses import dataclass, replace

import cv2
import numpy as np

from device.cues.words import ARTICLES, COLOUR_WORDS, JOINING_WORDS, LINKING_WORDS, SHADE_WORDS, words
from device.describe.thing import Thing
from device.geometry import Array, Transform, apply, pixel_rays
from device.guide.route import towards
from device.odometry.motion import Motion
from firmware_bridge.readings import CameraFrame

STEP = 4  # pixels of depth
ON_IT_M, ABOVE_FLOOR_M = 0.25, 0.12
FEWEST_PIXELS, AGREEING_SHARE = 8, 0.6
COLOURED = ("head", "body", "ground", "wall")
HUES_DEGREES = ((15, "red"), (42, "orange"), (70, "yellow"), (170, "green"), (260, "blue"), (335, "purple"))

_SHADE = rf"(?:(?:{'|'.join(SHADE_WORDS)})[ -])?(?:{'|'.join(COLOUR_WORDS)})(?:d?ish)?(?:-colou?red)?"
_COLOURS = rf"\b{_SHADE}(?:(?:,? (?:{'|'.join(JOINING_WORDS)}) |, |[ /-]){_SHADE})*\b"
_ANY = re.compile(_COLOURS, re.IGNORECASE)
_BEFORE_A_NOUN = re.compile(
    rf"(?:\b({'|'.join(ARTICLES)}) )?(?>{_COLOURS})[ -](?!(?:{'|'.join(LINKING_WORDS)})\b)(\w)", re.IGNORECASE
)


@dataclass(frozen=True, slots=True)
class Glimpse:
    """The latest frame that had colour."""

    frame: CameraFrame
    odom_from_camera: Transform


def with_colours(things: list[Thing], glimpse: Glimpse, motion: Motion, camera_above_floor_m: float) -> list[Thing]:
    """Only a thing that is in view, and mostly of one colour, is given one."""
    colour, depth = glimpse.frame.colour, glimpse.frame.depth
    if not (colour and depth):
        return things
    metres = depth.millimetres[::STEP, ::STEP] * 0.001
    points = apply(
        glimpse.odom_from_camera, (pixel_rays(depth.intrinsics)[::STEP, ::STEP] * metres[..., None])[metres > 0]
    )
    small = cv2.resize(colour.decode(cv2.IMREAD_REDUCED_COLOR_4), metres.shape[::-1], interpolation=cv2.INTER_NEAREST)
    pixels = cv2.cvtColor(small.astype(np.float32) / 255, cv2.COLOR_BGR2HSV)[metres > 0]
    is_raised = points[:, 2] > glimpse.odom_from_camera[2, 3] - camera_above_floor_m + ABOVE_FLOOR_M

    def coloured(thing: Thing) -> Thing:
        point = motion.position[:2] + thing.distance_m * towards(motion.heading_rad + thing.angle_rad)
        return replace(thing, colour=colour_of(pixels[is_raised & (np.hypot(*(points[:, :2] - point).T) < ON_IT_M)]))

    return [coloured(thing) if thing.kind in COLOURED else thing for thing in things]


def colour_of(pixels: Array) -> str:
    """Each row is hue in degrees, then saturation and value from 0 to 1."""
    if len(pixels) < FEWEST_PIXELS:
        return ""
    hue, saturation, value = pixels.T
    is_plain = saturation < 0.25
    tests = [
        (value < 0.15, "black"),
        (is_plain & (value > 0.8), "white"),
        (is_plain, "grey"),
        ((hue > 10) & (hue < 50) & (value < 0.65), "brown"),
        *((hue < limit, name) for limit, name in HUES_DEGREES),
    ]
    each = np.select([passes for passes, _ in tests], [name for _, name in tests], "red")
    names, counts = np.unique(each, return_counts=True)
    return words(f"colour_{names[counts.argmax()]}") if counts.max() > AGREEING_SHARE * len(pixels) else ""


def without_colour(text: str) -> str:
    """A red door becomes a door. A clause that is about a colour is left out, and the rest of its sentence kept."""
    sentences = []
    for sentence in re.split(r"(?<=[.!?])\s+", _BEFORE_A_NOUN.sub(_uncoloured, text)):
        if _ANY.search(sentence):
            clauses = re.split(rf"[,;] | (?:{'|'.join(JOINING_WORDS)}) ", _ANY.sub("\0", sentence).rstrip(".!?"))
            sentence = ", ".join(clause for clause in clauses if "\0" not in clause)
            sentence += "." if sentence else ""
        sentences.append(sentence)
    return " ".join(filter(None, sentences))


def _uncoloured(found: re.Match[str]) -> str:
    article, initial = found.groups()
    rest = f"{ARTICLES[initial.lower() in 'aeiou']} {initial}" if article else initial
    return rest[0].upper() + rest[1:] if found[0][0].isupper() else rest
