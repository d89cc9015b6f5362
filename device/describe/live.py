"""What the hazard stage has seen round the wearer, or has from the site."""

import math

import numpy as np

from device.cues.words import words
from device.describe.thing import Thing, offset_of
from device.geometry import Array
from device.guide.lookout import Lookout
from device.guide.route import towards
from device.guide.wearer import wearer_in
from device.hazards.hazard import Hazard
from device.odometry.motion import Motion

LINES = 24  # the walker's way, turned to each, leaves no gap within 3 m
WALL_REACH_M, WALL_LENGTH_M, WALL_THICKNESS_M, WALL_HEIGHT_M = 0.9, 1.2, 0.15, 1.2
HEIGHTS_M = (("chest_high", 1.3), ("waist_high", 0.9), ("knee_high", 0.0))


def hazards_about(lookout: Lookout, motion: Motion, within_rad: float) -> list[Thing]:
    """One thing may be met along several lines. Nothing is told from behind an obstacle, except a drop."""
    things, wearer = [], wearer_in(motion)
    for turn_rad in np.linspace(-math.pi, math.pi, LINES, endpoint=False):
        if abs(turn_rad) > within_rad + 1e-6:
            continue
        heading_rad, is_hidden = motion.heading_rad + turn_rad, False
        for hazard in lookout.hazards(motion, heading_rad):
            aside = hazard.left_m * towards(heading_rad + math.pi / 2)
            point = motion.position[:2] + hazard.distance_m * towards(heading_rad) + aside
            if hazard.kind == "drop" or not is_hidden:
                is_wall = hazard.kind == "body" and _is_wall(lookout.detector.surroundings.obstacles, point)
                kind = "wall" if is_wall else hazard.kind
                # From the camera, which is the front of the body: that is the room which is left.
                offset = offset_of(point - motion.position[:2] + wearer.position, wearer)
                height = "" if is_wall else _height(hazard)
                things.append(Thing(kind, words(f"thing_{kind}"), offset, height, top_m=hazard.top_m))
            is_hidden |= hazard.kind == "body"
    return things


def _is_wall(obstacles: Array, point: Array) -> bool:
    """Whether nearly everything solid near the point lies along one tall, straight line."""
    near = obstacles[np.hypot(*(obstacles[:, :2] - point).T) < WALL_REACH_M]
    if len(near) < 20 or near[:, 2].max() < WALL_HEIGHT_M:
        return False
    spread = near[:, :2] - near[:, :2].mean(axis=0)
    across_m, along_m = (spread @ np.linalg.eigh(spread.T @ spread)[1]).T
    return bool(np.ptp(along_m) > WALL_LENGTH_M and (np.abs(across_m) < WALL_THICKNESS_M).mean() > 0.97)


def _height(hazard: Hazard) -> str:
    if hazard.kind == "body":  # its top may be above the camera's view
        return next((key for key, height_m in HEIGHTS_M if hazard.top_m >= height_m), "")
    return {"ground": "below_the_knee", "head": "overhanging"}.get(hazard.kind, "")
