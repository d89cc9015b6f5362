"""Following a walk from its camera alone, using only the past. The engine has the foot and an IMU, and uses fusion."""

import math
from dataclasses import replace

import cv2
import numpy as np

from device.geometry import Transform, rigid, separation
from device.locate.locator import CORNERS, RIVAL_SHARE, Locator
from device.locate.messages import Fix, FixRequest, Guess
from device.locate.sight import look
from device.locate.steps import Steps
from device.locate.visual_map import VisualMap
from firmware_bridge.readings import CameraFrame

UNMEASURED_STEP = Guess(np.eye(4), 0.25, 0.2)
SURE_M, SURE_RAD = 0.15, math.radians(5)
FORGOTTEN_M = 0.6
GATE_SIGMAS = 4.0
MEMORY = 0.7  # the share of its evidence that a track keeps through each frame that has a fix
MOST_TRACKS = 4
SEARCH_EVERY = 10  # frames, even when sure, so that a wrong track cannot last


class Walk:
    def __init__(self, visual: VisualMap) -> None:
        self._locator, self._steps = Locator(visual), Steps(visual.basis)
        self._tracks: list[Guess] = []  # the accounts of where the walk is, weighted by evidence, the best first
        self._frames, self._confirmed = 0, False

    def update(self, frame: CameraFrame) -> Transform | None:
        """The frame's `site_from_camera`, when that is sure."""
        if frame.colour is None:
            return None
        sight = look(frame.colour, frame.depth, CORNERS)
        step = self._steps.update(sight, frame.depth) or UNMEASURED_STEP
        carried = [moved for track in self._tracks if (moved := _carry(track, step)).sigma_m < FORGOTTEN_M]
        search = not self._confirmed or self._frames % SEARCH_EVERY == 0
        fixes = self._locator.locate_sight(sight, FixRequest(frame, tuple(carried), search)).fixes
        if not fixes and not search:
            fixes = self._locator.locate_sight(sight, FixRequest(frame, tuple(carried))).fixes
        self._tracks, self._frames = _with_fixes(carried, fixes), self._frames + 1
        sure = len(self._tracks) == 1 and self._tracks[0].sigma_m < SURE_M and self._tracks[0].sigma_rad < SURE_RAD
        self._confirmed = sure and bool(fixes)
        return self._tracks[0].site_from_camera if sure else None


def _carry(track: Guess, step: Guess) -> Guess:
    # A wrong heading errs the same way at every step, so its share adds in full.
    swing_m = track.sigma_rad * float(np.linalg.norm(step.site_from_camera[:3, 3]))
    sigma_m, sigma_rad = (
        math.hypot(track.sigma_m, step.sigma_m) + swing_m / 2,
        math.hypot(track.sigma_rad, step.sigma_rad),
    )
    return Guess(track.site_from_camera @ step.site_from_camera, sigma_m, sigma_rad, track.weight)


def _with_fixes(tracks: list[Guess], fixes: tuple[Fix, ...]) -> list[Guess]:
    if not fixes:
        return tracks
    waiting, updated = [replace(track, weight=MEMORY * track.weight) for track in tracks], []
    for fix in fixes:
        seen = Guess(fix.site_from_camera, fix.sigma_m, fix.sigma_rad, fix.evidence)
        agreeing = [track for track in waiting if _agree(track, seen)]
        waiting = [track for track in waiting if not _agree(track, seen)]
        updated.append(_blend(agreeing[0], seen) if agreeing else seen)
    ranked = sorted(updated + waiting, key=lambda track: -track.weight)[:MOST_TRACKS]
    return [track for track in ranked if track.weight >= RIVAL_SHARE * ranked[0].weight]


def _agree(one: Guess, other: Guess) -> bool:
    metres, radians = separation(one.site_from_camera, other.site_from_camera)
    gate_m, gate_rad = math.hypot(one.sigma_m, other.sigma_m), math.hypot(one.sigma_rad, other.sigma_rad)
    return metres < GATE_SIGMAS * gate_m and radians < GATE_SIGMAS * gate_rad


def _blend(track: Guess, seen: Guess) -> Guess:
    """Successive fixes share their errors, so the result is no tighter than the better of the two."""
    old, new = track.site_from_camera, seen.site_from_camera
    gain = track.sigma_m**2 / (track.sigma_m**2 + seen.sigma_m**2)
    turn = cv2.Rodrigues(gain * cv2.Rodrigues(old[:3, :3].T @ new[:3, :3])[0])[0]
    pose = rigid(old[:3, :3] @ turn, old[:3, 3] + gain * (new[:3, 3] - old[:3, 3]))
    return Guess(
        pose, min(track.sigma_m, seen.sigma_m), min(track.sigma_rad, seen.sigma_rad), track.weight + seen.weight
    )
