"""The plain peer for camera fixes: RootSIFT, VLAD retrieval, a ratio test and PnP, all from OpenCV."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.cluster.vq import kmeans2

from calibration.sequence import Shot
from device.geometry import Array, Transform, apply, invert, pixel_rays, rigid
from device.locate.descriptors import unit_rows
from device.locate.regressor import pool
from firmware_bridge.camera import Intrinsics

FEATURES, WORDS, RETRIEVED, RATIO, FEWEST_INLIERS = 1500, 32, 5, 0.8, 12


class SiftBaseline:
    def __init__(self, shots: Sequence[Shot]) -> None:
        self._sift = cv2.SIFT.create(FEATURES)
        self._frames: list[tuple[Array, NDArray[np.float32]]] = []
        described = []
        for shot in shots:
            colour, depth = shot.colour(), shot.depth()
            if not colour or not depth or shot.world_from_camera is None:
                continue
            pixels, descriptors = self._features(colour.decode(cv2.IMREAD_GRAYSCALE))
            columns, rows = (pixels * depth.intrinsics.width / colour.intrinsics.width).astype(int).T
            metres = depth.millimetres[rows, columns] / 1000
            points = apply(shot.world_from_camera, pixel_rays(depth.intrinsics)[rows, columns] * metres[:, None])
            self._frames.append((points[metres > 0], descriptors[metres > 0]))
            described.append(descriptors)
        self._words = kmeans2(np.concatenate(described)[::5], WORDS, minit="points", rng=0)[0]
        self._pooled = np.stack([pool(descriptors, self._words) for descriptors in described])

    def locate(self, grey: NDArray[np.uint8], lens: Intrinsics) -> Transform | None:
        pixels, descriptors = self._features(grey)
        seen, points = [], []
        for frame in np.argsort(-self._pooled @ pool(descriptors, self._words))[:RETRIEVED]:
            theirs, their_descriptors = self._frames[frame]
            for best, second in cv2.BFMatcher().knnMatch(descriptors, their_descriptors, k=2):
                if best.distance < RATIO * second.distance:
                    seen.append(best.queryIdx)
                    points.append(theirs[best.trainIdx])
        if len(seen) < FEWEST_INLIERS:
            return None
        inputs = (np.array(points), pixels[seen], lens.matrix, np.array(lens.distortion))
        found, turn, shift, inliers = cv2.solvePnPRansac(
            *inputs, iterationsCount=1000, reprojectionError=5, flags=cv2.SOLVEPNP_AP3P
        )
        rows = np.asarray(inliers if found else [], int).ravel()
        if len(set(np.array(seen)[rows])) < FEWEST_INLIERS:
            return None
        turn, shift = cv2.solvePnPRefineLM(inputs[0][rows], inputs[1][rows], *inputs[2:], turn, shift)
        return invert(rigid(cv2.Rodrigues(turn)[0], shift.ravel()))

    def _features(self, grey: NDArray[np.uint8]) -> tuple[Array, NDArray[np.float32]]:
        keypoints, descriptors = self._sift.detectAndCompute(grey, None)
        return np.array([keypoint.pt for keypoint in keypoints]), unit_rows(np.sqrt(descriptors))
