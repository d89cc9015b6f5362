"""The depth and appearance tests: lay keyframes over the live view at a pose, and see whether they agree."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from numba import njit
from numpy.typing import NDArray

from device.geometry import Array, Transform
from device.locate.pnp import moved
from device.locate.sight import VIEW_HEIGHT, VIEW_WIDTH, View

BLOCK_PX = 8
BUSY_VARIANCE = 50.0  # grey levels squared; a block with less than this counts for less than half
UNSEEN, UNMEASURED, HIDDEN, MISSING, AGREES = range(5)  # what a live pixel says of the site's surface there


@dataclass(frozen=True, slots=True)
class Agreement:
    """The first three are shares of the live view."""

    agreeing: float
    hidden: float  # something new stands in front of the site's surface, which proves little
    missing: float  # the camera sees through the site's surface
    likeness: float  # the correlation of the images, block by block, wherever either shows anything
    surveyed: Array  # for each block of the live view, the share of it that the keyframes saw

    def credit(self, most_missing: float, most_hidden: float) -> float:
        """From 1, for depth that fits or is absent, to 0 when these shares of the compared surfaces do not fit."""
        missing = self.missing / (self.agreeing + self.missing + 0.02)
        hidden = self.hidden / (self.agreeing + self.hidden + 0.02)
        return max(0.0, 1 - missing / most_missing) * max(0.0, 1 - (hidden / most_hidden) ** 2)


def compare(live: View, keyframes: Iterable[tuple[View, Transform]]) -> Agreement:
    """Each keyframe comes with its `camera_from_keyframe`."""
    # Only a surface that is missing from a pixel's whole neighbourhood counts, so that outlines do not.
    # Taking 1 wraps "no reading" round to the farthest value.
    nearest_mm = np.asarray(cv2.erode(live.depth_mm - np.uint16(1), np.ones((3, 3), np.uint8)), np.uint16)
    verdicts, blocks = np.zeros(live.grey.shape, np.uint8), []
    for view, camera_from_keyframe in keyframes:
        warped, zoom = _warp(view.optics, view.depth_mm, camera_from_keyframe, live.optics)
        theirs, ours = _detail(view.grey, 1 / zoom), _detail(live.grey, zoom)
        blocks.append(_overlay(warped, theirs, live.depth_mm, nearest_mm, ours, verdicts))
    shares = np.bincount(verdicts.ravel(), minlength=5) / verdicts.size
    likeness = _likeness(np.concatenate(blocks).reshape(-1, 6))
    surveyed = (verdicts != UNSEEN).reshape(VIEW_HEIGHT // BLOCK_PX, BLOCK_PX, -1, BLOCK_PX).mean(axis=(1, 3))
    return Agreement(float(shares[AGREES]), float(shares[HIDDEN]), float(shares[MISSING]), likeness, surveyed)


def blocks_of(corners: Array, live: View) -> NDArray[np.intp]:
    """The block of the view, counted along its rows, that each corner lies in."""
    at = (corners[:, :2] * live.optics[:2] + live.optics[2:]).clip(0, (VIEW_WIDTH - 1, VIEW_HEIGHT - 1))
    return (at // BLOCK_PX).astype(np.intp) @ np.array([1, VIEW_WIDTH // BLOCK_PX])


def _detail(grey: NDArray[np.uint8], zoom: float) -> NDArray[np.uint8]:
    """Without the broad shading, which lamps change and every corridor shares, or what only the closer view has."""
    zoom = min(max(zoom, 1.0), 4.0)
    fine = cv2.GaussianBlur(grey, (0, 0), 0.8 * (zoom**2 - 1) ** 0.5) if zoom > 1.1 else grey
    return np.asarray(cv2.addWeighted(fine, 1, cv2.GaussianBlur(grey, (0, 0), 1.4 * zoom), -1, 128), np.uint8)


def _likeness(sums: Array) -> float:
    count, *totals = sums[sums[:, 0] >= BLOCK_PX**2 / 3].T
    ours, theirs, ours_squared, theirs_squared, product = np.array(totals) / count
    our_variance, their_variance = ours_squared - ours**2, theirs_squared - theirs**2
    correlation = (product - ours * theirs) / np.sqrt((our_variance + 1) * (their_variance + 1))
    busiest = np.maximum(our_variance, their_variance)
    weights = count * busiest / (busiest + BUSY_VARIANCE)
    return float(weights @ correlation / (weights.sum() + BLOCK_PX**2 / 2))


@njit(cache=True, nogil=True, error_model="numpy")
def _warp(
    optics: NDArray[np.float32], depth_mm: NDArray[np.uint16], live_from_view: Transform, live: NDArray[np.float32]
) -> tuple[Array, float]:
    """Each pixel's column, row and depth in the live view (0 outside it) and own depth; and the zoom between them."""
    height, width = depth_mm.shape
    warped, zoom, count = np.zeros((height, width, 4)), 1.0, 1
    for row in range(height):
        for column in range(width):
            own = depth_mm[row, column] / 1000
            across, down = (column - optics[2]) / optics[0], (row - optics[3]) / optics[1]
            x, y, z = moved(live_from_view, across * own, down * own, own)
            u, v = live[0] * x / z + live[2], live[1] * y / z + live[3]
            if own > 0 and z > 0.2 and 0 <= u < width - 1 and 0 <= v < height - 1:
                warped[row, column, 0], warped[row, column, 1] = u, v
                warped[row, column, 2], warped[row, column, 3] = z, own
                zoom, count = zoom + own * live[0] / (z * optics[0]), count + 1
    return warped, zoom / count


@njit(cache=True, nogil=True, error_model="numpy")
def _overlay(
    warped: Array,
    grey: NDArray[np.uint8],
    live_mm: NDArray[np.uint16],
    nearest_mm: NDArray[np.uint16],
    live_grey: NDArray[np.uint8],
    verdicts: NDArray[np.uint8],
) -> Array:
    """Raise each live pixel's verdict, and give each block's sums for correlating the two images."""
    height, width = live_grey.shape
    sums = np.zeros((height // BLOCK_PX, width // BLOCK_PX, 6))
    for row in range(height):
        for column in range(width):
            u, v, z = warped[row, column, 0], warped[row, column, 1], warped[row, column, 2]
            if z == 0:
                continue
            i, j = round(v), round(u)
            slack = 0.06 + 0.03 * z + 0.004 * (z**2 + warped[row, column, 3] ** 2)
            if live_mm[i, j] == 0:
                verdict = UNMEASURED
            elif live_mm[i, j] / 1000 < z - slack:
                verdict = HIDDEN
            else:
                verdict = MISSING if nearest_mm[i, j] / 1000 > z + slack else AGREES
            verdicts[i, j] = max(verdicts[i, j], verdict)
            if verdict in (UNMEASURED, AGREES):
                top, left = int(v), int(u)
                upper = live_grey[top, left] * (left + 1 - u) + live_grey[top, left + 1] * (u - left)
                lower = live_grey[top + 1, left] * (left + 1 - u) + live_grey[top + 1, left + 1] * (u - left)
                ours, theirs = upper + (lower - upper) * (v - top), float(grey[row, column])
                for k, term in enumerate((1.0, ours, theirs, ours * ours, theirs * theirs, ours * theirs)):
                    sums[row // BLOCK_PX, column // BLOCK_PX, k] += term
    return sums
