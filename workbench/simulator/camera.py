"""A colour and stereo depth camera with the faults of a real one."""

import math
from dataclasses import replace

import cv2
import numpy as np
from numba import njit
from numpy.typing import NDArray

from device.geometry import Transform, apply, invert, pixel_rays
from firmware_bridge.camera import ColourImage, DepthImage, Intrinsics
from workbench.simulator.renderer import Renderer

DEPTH_RANGE_M = (0.25, 6.0)
NOISE_M, NOISE_PER_M2 = 0.002, 0.004
DISPARITY_STEPS_M = 600.0  # focal length x baseline x subpixel steps
GLOSS_CELL_M, GLOSS_CELLS = 0.12, 384
MID_GREY = 118.0


class Camera:
    """No two are alike, and what each reports of its own optics is slightly wrong."""

    def __init__(self, renderer: Renderer, rng: np.random.Generator) -> None:
        self._renderer, self._rng = renderer, rng
        focal = rng.uniform(370, 400)
        self._optics = Intrinsics(640, 480, focal, focal, 319.5 + rng.normal(0, 4), 239.5 + rng.normal(0, 4))
        stated = focal * (1 + rng.normal(0, 0.002))
        self.colour_intrinsics = replace(self._optics, fx=stated, fy=stated, cx=self._optics.cx + rng.normal(0, 0.5))
        self.depth_intrinsics = self.colour_intrinsics.subsampled(320, 240)
        self._depth_optics, self._depth_scale = self._optics.subsampled(320, 240), 1 + rng.normal(0, 0.004)
        self._exposure = 1.5
        radius2 = (pixel_rays(self._optics)[..., :2] ** 2).sum(axis=-1)
        self._vignette = np.repeat((255 / (1 + 0.25 * radius2)).astype(np.uint8)[..., None], 3, axis=-1)
        # Windows cut at random from these stand for fresh noise, which would cost more than the rendering.
        self._grain = rng.normal(0, 1, (480 + 64, 640 + 64, 3)).astype(np.float32)
        self._grains: dict[int, NDArray[np.int16]] = {}
        self._ripple = cv2.resize(rng.normal(0, 1, (240, 320)).astype(np.float32), (1280, 960))
        self._chance = cv2.resize(rng.random((480, 640), np.float32), (1280, 960), interpolation=cv2.INTER_NEAREST)
        self._gloss = cv2.resize(rng.random((64, 64), np.float32), (GLOSS_CELLS,) * 2, interpolation=cv2.INTER_CUBIC)

    def colour(
        self, world_from_camera: Transform, world_from_earlier: Transform, gap_s: float, light: float = 1.0
    ) -> ColourImage:
        """`world_from_earlier` is the pose `gap_s` before, which sets the blur. `light` dims the whole scene."""
        ideal = self._renderer.colour(world_from_camera, self._optics, self._exposure * light)
        pixels = cv2.multiply(cv2.cvtColor(ideal, cv2.COLOR_BGRA2BGR), self._vignette, scale=1 / 255)
        shutter_s = min(0.006 * self._exposure, 0.025)
        ahead = apply(invert(world_from_earlier) @ world_from_camera, np.array([0.0, 0.0, 3.0]))
        pixels = _smeared(pixels, self._optics.fx * ahead[:2] / ahead[2] * shutter_s / gap_s)
        grain = round(1 + self._exposure)
        if grain not in self._grains:
            self._grains[grain] = np.rint(self._grain * grain).astype(np.int16)
        pixels = cv2.add(pixels, self._window(self._grains[grain], 480, 640), dtype=cv2.CV_8U)
        # Auto-exposure follows the scene a few frames late.
        self._exposure = min(6.0, self._exposure * math.sqrt(MID_GREY / max(5.0, float(pixels[::16, ::16].mean()))))
        return ColourImage(
            self.colour_intrinsics, cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()
        )

    def depth(self, world_from_camera: Transform) -> DepthImage:
        surfaces = self._renderer.surfaces(world_from_camera, self._depth_optics)
        shape, rays = surfaces.shape[:2], pixel_rays(self._depth_optics)
        lost = _lost(surfaces, self._window(self._chance, *shape))
        to_cells = (world_from_camera[:2] / GLOSS_CELL_M).astype(np.float32)
        metres = _spoilt_by_gloss(surfaces, rays, to_cells, self._gloss, self._rng.uniform(1.5, 2.2))
        metres += self._window(self._ripple, *shape) * (NOISE_M + NOISE_PER_M2 * metres * metres)
        for row, column in self._rng.integers(0, shape, (self._rng.poisson(2), 2)):
            metres[row : row + 3, column : column + 3] = self._rng.uniform(0.4, 4)
        lost |= (metres < DEPTH_RANGE_M[0]) | (metres > DEPTH_RANGE_M[1])
        disparity = np.rint(DISPARITY_STEPS_M / np.clip(metres, *DEPTH_RANGE_M))
        millimetres = (1000 * self._depth_scale * DISPARITY_STEPS_M / disparity).astype(np.uint16)
        return DepthImage(self.depth_intrinsics, millimetres * ~lost)

    def _window(self, pattern: NDArray, height: int, width: int) -> NDArray:
        row, column = self._rng.integers(0, (len(pattern) - height, pattern.shape[1] - width))
        return pattern[row : row + height, column : column + width]


@njit(cache=True)
def _lost(surfaces: NDArray[np.float32], chance: NDArray[np.float32]) -> NDArray[np.bool_]:
    """At random, at a grazing angle, and beside a near edge, where one of the two lenses cannot see."""
    lost = np.empty(chance.shape, np.bool_)
    for row in range(len(lost)):
        line, odds, out = surfaces[row].ravel(), chance[row], lost[row]
        for x in range(len(out)):
            out[x] = (odds[x] < np.float32(0.02)) | (abs(line[2 * x + 1]) < np.float32(0.12) * odds[x])
        for x in range(len(out) - 1):
            is_edge = abs(line[2 * x + 2] - line[2 * x]) > np.float32(0.08) * line[2 * x]
            out[x] |= is_edge & (odds[x] > np.float32(0.4))
    return lost


@njit(cache=True)
def _spoilt_by_gloss(
    surfaces: NDArray[np.float32], rays: NDArray[np.float32], to_cells: NDArray, gloss: NDArray, stretch: float
) -> NDArray[np.float32]:
    """Polished floor gives nothing in patches, and in the shiniest a reflection that seems to lie below it."""
    metres = np.empty(surfaces.shape[:2], np.float32)
    (ix, iy, iz, i0), (jx, jy, jz, j0) = to_cells[0], to_cells[1]
    slide = np.float32(0.7)  # highlights slide over the floor as the camera moves
    for row in range(surfaces.shape[0]):
        for column in range(surfaces.shape[1]):
            metres[row, column] = depth_m = surfaces[row, column, 0]
            if surfaces[row, column, 1] < 0:
                x, y = rays[row, column, 0], rays[row, column, 1]
                i, j = (ix * x + iy * y + iz) * depth_m + slide * i0, (jx * x + jy * y + jz) * depth_m + slide * j0
                dullness = gloss[int(i) % GLOSS_CELLS, int(j) % GLOSS_CELLS]
                metres[row, column] *= stretch if dullness < 0.04 else 1.0 * (dullness > 0.36)
    return metres


def _smeared(pixels: NDArray, shift_px: NDArray) -> NDArray:
    """Motion blur along `shift_px`, over the softness of the lens."""
    reach = min(12, math.ceil(np.abs(shift_px).max() / 2))
    trail = (
        np.clip(np.rint(np.linspace(-0.5, 0.5, 4 * reach + 1)[:, None] * shift_px), -reach, reach).astype(int) + reach
    )
    kernel = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    np.add.at(kernel, (trail[:, 1], trail[:, 0]), 1 / len(trail))
    return cv2.GaussianBlur(cv2.filter2D(pixels, -1, kernel), (3, 3), 0.55)
