"""A skeleton dressed as a person: rounded solids for the body, clothes, hair and a face."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from device.geometry import Array
from device.people.skeleton import ELBOWS, FEET, HANDS, HEAD, HIPS, KNEES, SHOULDERS

BALL, TUBE = 1.0, 0.4  # the exponent of a solid's profile
FAIR, DARK = np.array([0.93, 0.76, 0.66]), np.array([0.36, 0.23, 0.16])
# On the head's axes (forward, left, up): the middle and the radii of each part, and its colour.
FACE = (
    ((0, 0, 0), (0.095, 0.078, 0.115), "skin"),
    ((-0.022, 0, 0.03), (0.098, 0.086, 0.1), "hair"),
    ((0.093, 0, -0.015), (0.018, 0.014, 0.026), "skin"),
    ((0.076, 0, -0.058), (0.01, 0.026, 0.007), "lips"),
    *(((0.081, side * 0.032, 0.012), (0.008, 0.014, 0.008), "eyes") for side in (1, -1)),
    *(((0.079, side * 0.033, 0.033), (0.008, 0.02, 0.004), "hair") for side in (1, -1)),
    *(((0, side * 0.079, -0.005), (0.015, 0.01, 0.027), "skin") for side in (1, -1)),
)


class Looks(NamedTuple):
    colours: dict[str, Array]
    girth: float

    @staticmethod
    def drawn(rng: Generator) -> "Looks":
        skin, shirt = FAIR + rng.random() * (DARK - FAIR), rng.uniform(0.1, 0.7) + rng.uniform(-0.1, 0.25, 3)
        colours = {
            "skin": skin,
            "lips": skin * (0.8, 0.5, 0.5),
            "eyes": np.full(3, 0.08),
            "hair": rng.uniform(0.06, 0.45) * np.array([1, 0.8, 0.6]),
            "shirt": shirt,
            "sleeves": 0.9 * shirt if rng.random() < 0.5 else skin,
            "trousers": rng.uniform(0.08, 0.4) + rng.uniform(0, (0.05, 0.05, 0.18)),
            "shoes": np.full(3, rng.choice([0.08, 0.2, 0.85])),
        }
        return Looks(colours, rng.uniform(0.9, 1.25))


def solids(joints: Array, gaze: Array, looks: Looks) -> NDArray[np.float32]:
    """A row each: its middle, its three half axes, its colour and its profile. `gaze` is where the nose points."""
    chest, pelvis, girth = joints[SHOULDERS].mean(axis=0), joints[HIPS].mean(axis=0), looks.girth
    across, trunk = joints[SHOULDERS[0]] - joints[SHOULDERS[1]], chest - pelvis
    left, shoulder_m = across / np.linalg.norm(across), float(np.linalg.norm(across)) / 2
    forward, skull = np.cross(left, trunk) / np.linalg.norm(trunk), joints[HEAD] - 0.1 * gaze
    level = np.array([forward[0], forward[1], 0])
    # From, to, the half width and half depth, and the colour.
    tubes = [
        (pelvis + 0.12 * trunk, chest + 0.04 * trunk, shoulder_m * min(girth, 1.05), 0.105 * girth, "shirt"),
        (pelvis - 0.08 * trunk, pelvis + 0.15 * trunk, 0.16 * girth, 0.1 * girth, "trousers"),
        (chest, skull, 0.048, 0.048, "skin"),
    ]
    for side in (0, 1):
        shoulder, elbow, hand, hip, knee, foot = joints[
            [part[side] for part in (SHOULDERS, ELBOWS, HANDS, HIPS, KNEES, FEET)]
        ]
        tubes += [
            (shoulder, elbow, 0.048 * girth, 0.05 * girth, "shirt"),
            (elbow, hand, 0.037 * girth, 0.038 * girth, "sleeves"),
            (hand + 0.1 * (hand - elbow), hand + 0.4 * (hand - elbow), 0.038, 0.028, "skin"),
            (hip, knee, 0.075 * girth, 0.078 * girth, "trousers"),
            (knee, foot, 0.053 * girth, 0.056 * girth, "trousers"),
            (foot - (0, 0, 0.03) - 0.02 * level, foot - (0, 0, 0.035) + 0.15 * level, 0.046, 0.038, "shoes"),
        ]
    starts, ends, widths, depths, names = map(np.array, zip(*tubes, strict=True))
    along = (ends - starts) / 2
    along *= 1 + 0.045 / np.linalg.norm(along, axis=1, keepdims=True)
    deep = _unit(np.cross(left, along))
    axes = [deep * depths[:, None], _unit(np.cross(along, deep)) * widths[:, None], along]
    body = np.column_stack([(starts + ends) / 2, *axes, [looks.colours[name] for name in names], [TUBE] * len(tubes)])
    aside = _unit(np.cross(skull - chest, gaze))
    head = np.array([gaze, aside, np.cross(gaze, aside)])
    face = [[*skull + at @ head, *(head.T * radii).T.ravel(), *looks.colours[name], BALL] for at, radii, name in FACE]
    return np.vstack([body, face]).astype(np.float32)


def _unit(vectors: Array) -> Array:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)
