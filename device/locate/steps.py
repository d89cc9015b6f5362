"""How a camera moved from one frame to the next, with no IMU and no trust in the frames' stamps."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from device.geometry import Transform, invert
from device.locate.atlas import Atlas
from device.locate.keyframe import Keyframe, keyframe_of, stack
from device.locate.messages import Guess
from device.locate.query import Query, describe
from device.locate.search import Search
from device.locate.sight import Sight
from device.odometry.align import align
from device.odometry.surfels import surfels_of
from firmware_bridge.camera import DepthImage

REMEMBERED_FRAMES = 3
LEAST_EVIDENCE = 4.0
DRIFT_SHARE = 0.5  # of a fix's sigmas, whose floors stand for a survey's errors
LEAST_DEPTH_OVERLAP = 0.4
DEPTH_SIGMA_M, DEPTH_SIGMA_RAD = 0.03, 0.03


class Steps:
    """Locates each frame in a map of the last few, and falls back on the depth alone in blur."""

    def __init__(self, basis: NDArray[np.float32]) -> None:
        self._basis = basis
        self._recent: list[Keyframe] = []  # posed in the last frame's axes
        self._last_step: Transform = np.eye(4)
        self._last_depth: DepthImage | None = None

    def update(self, sight: Sight, depth: DepthImage | None) -> Guess | None:
        """The camera's pose in its previous frame, or None if that cannot be told."""
        query = describe(sight, 0.0, self._basis)
        step = self._by_features(query) or self._by_depth(depth)
        self._last_step, self._last_depth = step.site_from_camera if step else np.eye(4), depth
        kept = self._recent[1 - REMEMBERED_FRAMES :] if step else []
        self._recent = [replace(k, site_from_camera=invert(self._last_step) @ k.site_from_camera) for k in kept]
        if keyframe := keyframe_of(query, np.eye(4)):
            self._recent.append(keyframe)
        return step

    def _by_features(self, query: Query) -> Guess | None:
        if not self._recent:
            return None
        search = Search(query, Atlas(*stack(self._recent)))
        search.near(Guess(self._last_step, 0.1, 0.1))
        if search.evidence < LEAST_EVIDENCE:
            search.among(np.arange(1.0, len(self._recent) + 1), REMEMBERED_FRAMES)
        if search.evidence < LEAST_EVIDENCE:
            return None
        fix = search.found[0]
        return Guess(fix.site_from_camera, DRIFT_SHARE * fix.sigma_m, DRIFT_SHARE * fix.sigma_rad)

    def _by_depth(self, depth: DepthImage | None) -> Guess | None:
        if depth is None or self._last_depth is None:
            return None
        fit = align(surfels_of(self._last_depth), surfels_of(depth), self._last_step)
        if fit is None or len(fit.sigmas) < 6 or fit.overlap < LEAST_DEPTH_OVERLAP:
            return None
        return Guess(fit.key_from_camera, math.hypot(DEPTH_SIGMA_M, fit.sigmas.max()), DEPTH_SIGMA_RAD)
