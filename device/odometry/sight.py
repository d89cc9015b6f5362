"""What the depth image tells the filter: motion from a keyframe, the floor's height, and tilt."""

import math

import cv2
import numpy as np

from device.geometry import Array, rigid
from device.odometry.align import FEWEST_MATCHES, LEVER_M, Alignment, align
from device.odometry.filter import FLOOR, KEY_POSITION, KEY_TURN, POSITION, SIZE, TURN, VELOCITY, Filter, cross_matrix
from device.odometry.level import find_up, floor_point, refine_up
from device.odometry.surfels import Surfels
from firmware_bridge.readings import SECOND_NS

KEY_SPACING_M, KEY_OVERLAP, KEY_AGE_NS = 0.7, 0.5, 5 * SECOND_NS
STAMP_SIGMA_S = 0.004
GATE, ASKEW_SHARE = 30.0, 0.08
CUT_SHARE, FULL_VIEW = 0.5, 300  # walking never halves the overlap between two frames with this many patches
UNKNOWN_TILT_RAD = 0.2


class Sight:
    def __init__(self) -> None:
        self._key: Surfels | None = None
        self._key_ns = self._doubted_ns = self._looked_ns = 0
        self._floor_ns: int | None = None
        self._last_turn: Array = np.zeros(3)
        self._overlap = 0.0
        self.aligned_ns: int | None = None
        self.cuts = 0

    def forget(self) -> None:
        self._key = self._floor_ns = None

    def add(self, filter_: Filter, seen: Surfels) -> Array:
        """Take in an image of the filter's own time. Gives how far that moved the past, which is no motion."""
        if len(seen.rows) < FEWEST_MATCHES:
            return np.zeros(3)
        key_position = filter_.state[KEY_POSITION].copy()
        overlap = self._follow(filter_, self._key, seen) if self._key else 0.0
        if not filter_.inertial and filter_.tilt_sigma_rad > UNKNOWN_TILT_RAD and (up := find_up(seen)) is not None:
            filter_.level(up, 0.05)
            overlap = 0.0
        elif not filter_.inertial or self._floor_ns == self._looked_ns:  # with an IMU, a ramp is not taken for level
            _tilt(filter_, seen)
        self._height(filter_, seen)
        self._looked_ns = filter_.t_ns
        past_moved = (filter_.state[KEY_POSITION] - key_position) * (overlap > 0)
        away_m = math.dist(filter_.state[POSITION], filter_.state[KEY_POSITION])
        if overlap < KEY_OVERLAP or away_m > KEY_SPACING_M or filter_.t_ns - self._key_ns > KEY_AGE_NS:
            self._key, self._key_ns, filter_.key_rotation = seen, filter_.t_ns, filter_.rotation.copy()
            filter_.restart(KEY_POSITION, filter_.state[POSITION], 0.002, like=POSITION)
            filter_.restart(KEY_TURN, 0.0, 0.001 + STAMP_SIGMA_S * filter_.rate_rad_s, like=TURN)
        return past_moved

    def _follow(self, filter_: Filter, key: Surfels, seen: Surfels) -> float:
        """Correct the filter by the motion from the keyframe. Gives the overlap, or 0 if they do not fit."""
        key_from_odom, away = filter_.key_rotation.T, filter_.state[POSITION] - filter_.state[KEY_POSITION]
        guess, jacobian = rigid(key_from_odom @ filter_.rotation, key_from_odom @ away), np.zeros((6, SIZE))
        jacobian[:3, POSITION] = jacobian[3:, TURN] = key_from_odom
        jacobian[:3, KEY_POSITION] = jacobian[3:, KEY_TURN] = -key_from_odom
        jacobian[:3, KEY_TURN] = key_from_odom @ cross_matrix(away)
        variances = np.sum(jacobian @ filter_.covariance * jacobian, axis=1)
        sigma_m, sigma_rad = 0.015 + math.sqrt(variances[:3].max()), 0.004 + math.sqrt(variances[3:].max())
        found = self._align(key, seen, guess, min(sigma_m, 0.2), min(sigma_rad, 0.2), filter_.inertial)
        before, self._overlap = self._overlap, found.overlap if found else 0.0
        sudden = filter_.inertial and self.aligned_ns is not None and filter_.t_ns - self.aligned_ns < SECOND_NS // 4
        if sudden and min(len(key.rows), len(seen.rows)) > FULL_VIEW and self._overlap < CUT_SHARE * before:
            self.cuts += 1
            return 0.0
        if found is None or not len(found.sigmas):
            return 0.0
        pose = found.key_from_camera
        error = np.concatenate([pose[:3, 3] - guess[:3, 3], cv2.Rodrigues(pose[:3, :3] @ guess[:3, :3].T)[0][:, 0]])
        turning_m = np.linalg.norm(found.directions[:, 3:], axis=1) * STAMP_SIGMA_S * filter_.rate_rad_s
        # The measured directions are a little askew, and would seem to say something of the others.
        askew_m = ASKEW_SHARE * math.sqrt(variances[:3].max()) * (len(found.sigmas) < 6)
        sigmas = found.sigmas + 0.001 + 0.004 * math.hypot(*away) + turning_m + askew_m
        if filter_.correct(found.directions @ jacobian, found.directions @ error, sigmas, GATE):
            self.aligned_ns = self._doubted_ns = filter_.t_ns
            self._last_turn = error[3:].astype(float)
            return found.overlap
        if filter_.t_ns - self._doubted_ns > SECOND_NS // 2:  # no passer-by misleads for so long: the filter is wrong
            filter_.loosen(VELOCITY, 0.2**2)
            filter_.loosen(TURN, 0.01**2)
        return 0.0

    def _align(
        self, key: Surfels, seen: Surfels, guess: Array, sigma_m: float, sigma_rad: float, inertial: bool
    ) -> Alignment | None:
        """With no gyroscope, the camera may have stopped or kept on turning."""
        found = align(key, seen, guess, sigma_m, sigma_rad)
        if inertial or math.hypot(*self._last_turn) * LEVER_M < 0.05:
            return found
        turned = rigid(cv2.Rodrigues(self._last_turn)[0] @ guess[:3, :3], guess[:3, 3])
        both = filter(None, (found, align(key, seen, turned, sigma_m, sigma_rad)))
        return max(both, key=lambda alignment: alignment.overlap, default=None)

    def _height(self, filter_: Filter, seen: Surfels) -> None:
        """A level floor stays at one height. One that has been out of sight for a while may be another floor."""
        up, state = filter_.rotation[2], filter_.state
        point = None if self._floor_ns is None else floor_point(seen, up, state[2] - state[FLOOR])
        if point is not None:
            reach, jacobian = filter_.rotation @ point, np.zeros((1, SIZE))
            jacobian[0, 2], jacobian[0, FLOOR], jacobian[0, TURN] = 1, -1, (reach[1], -reach[0], 0)
            filter_.correct(jacobian, np.array([state[FLOOR] - state[2] - reach[2]]), 0.03)
            self._floor_ns = filter_.t_ns
        elif self._floor_ns is None or filter_.t_ns - self._floor_ns > 2 * SECOND_NS:
            point = floor_point(seen, up, None)
            if point is not None:
                filter_.restart(FLOOR, state[2] + up @ point, 0.02 + LEVER_M * filter_.tilt_sigma_rad, like=2)
                self._floor_ns = filter_.t_ns


def _tilt(filter_: Filter, seen: Surfels) -> None:
    up = refine_up(seen, filter_.rotation[2])
    if up is not None:
        x, y, _ = filter_.rotation @ up
        filter_.observe(slice(TURN.start, TURN.start + 2), (y, -x), 0.03)
