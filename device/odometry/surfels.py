"""A depth image reduced to a coarse grid of small flat patches."""

import math
from dataclasses import dataclass

import numba
import numpy as np
from numpy.typing import NDArray

from device.geometry import Array, pixel_rays
from firmware_bridge.camera import DepthImage, Intrinsics

COLUMNS = 48
NEAREST_MM, FARTHEST_MM = 250, 7000
POINT, NORMAL, SIGMA = slice(0, 3), slice(3, 6), 6


@dataclass(frozen=True, slots=True)
class Surfels:
    """Patches in the optical frame: a point, a normal that faces the camera, and the noise along it in metres."""

    intrinsics: Intrinsics
    cell_px: int
    grid: Array  # rows x columns x 7; the noise is 0 where nothing flat was seen
    rows: Array  # the grid's patches alone


def surfels_of(depth: DepthImage) -> Surfels:
    cell_px = max(round(depth.intrinsics.width / COLUMNS), 1)
    rays = pixel_rays(depth.intrinsics)
    cells = _average(np.ascontiguousarray(depth.millimetres), rays.reshape(len(rays), -1), cell_px)
    grid = _fit(cells)
    # Edges and creases fit a plane worse than the sensor's noise explains, which the typical patch measures.
    roughness = grid[..., SIGMA]
    fitted = roughness[roughness > 0]
    noise_per_m = float(np.partition(fitted, len(fitted) // 2)[len(fitted) // 2]) if len(fitted) else 0.0
    _weigh(grid, noise_per_m)
    return Surfels(depth.intrinsics, cell_px, grid, grid.reshape(-1, 7).compress(grid[..., SIGMA].ravel() > 0, axis=0))


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _average(millimetres: NDArray[np.uint16], rays: NDArray[np.float32], cell_px: int) -> Array:
    """Each cell's mean ray and inverse depth. Over a plane, inverse depth is linear in the ray, so this is exact."""
    cells = np.zeros((millimetres.shape[0] // cell_px, millimetres.shape[1] // cell_px, 3))
    width = millimetres.shape[1]
    counts, xs, ys, inverses = np.empty(width), np.empty(width), np.empty(width), np.empty(width)
    for row in range(cells.shape[0]):
        counts[:], xs[:], ys[:], inverses[:] = 0, 0, 0, 0
        for v in range(row * cell_px, (row + 1) * cell_px):  # down the columns first, which compiles to vectors
            line_mm, line_rays = millimetres[v], rays[v]
            for u in range(width):
                counted = np.float64((line_mm[u] >= NEAREST_MM) & (line_mm[u] <= FARTHEST_MM))
                counts[u] += counted
                xs[u] += counted * line_rays[3 * u]
                ys[u] += counted * line_rays[3 * u + 1]
                inverses[u] += counted * 1000.0 / max(np.float64(line_mm[u]), 1.0)
        for column in range(cells.shape[1]):
            count = x = y = inverse = 0.0
            for u in range(column * cell_px, (column + 1) * cell_px):
                count, x, y, inverse = count + counts[u], x + xs[u], y + ys[u], inverse + inverses[u]
            if 3 * count >= cell_px * cell_px:
                cells[row, column, 0], cells[row, column, 1] = x / count, y / count
                cells[row, column, 2] = inverse / count
    return cells


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _fit(cells: Array) -> Array:
    """A plane through each cell and its eight neighbours. The last column is its misfit, in inverse metres."""
    grid = np.zeros((cells.shape[0], cells.shape[1], 7))
    for row in range(1, cells.shape[0] - 1):
        for column in range(1, cells.shape[1] - 1):
            count = x = y = w = xx = xy = yy = xw = yw = ww = 0.0
            for v in range(row - 1, row + 2):
                for u in range(column - 1, column + 2):
                    a, b, c = cells[v, u, 0], cells[v, u, 1], cells[v, u, 2]
                    if c > 0:
                        count, x, y, w = count + 1, x + a, y + b, w + c
                        xx, xy, yy, xw, yw, ww = xx + a * a, xy + a * b, yy + b * b, xw + a * c, yw + b * c, ww + c * c
            if count < 7 or cells[row, column, 2] == 0:
                continue
            x, y, w = x / count, y / count, w / count
            xx, xy, yy = xx / count - x * x, xy / count - x * y, yy / count - y * y
            xw, yw, ww = xw / count - x * w, yw / count - y * w, ww / count - w * w
            spread = xx * yy - xy * xy + 1e-30
            a, b = (xw * yy - yw * xy) / spread, (yw * xx - xw * xy) / spread
            c = w - a * x - b * y
            length = -math.sqrt(a * a + b * b + c * c)
            patch = grid[row, column]
            patch[0], patch[1], patch[2] = x / w, y / w, 1 / w
            patch[3], patch[4], patch[5] = a / length, b / length, c / length
            patch[6] = math.sqrt(max(ww - a * xw - b * yw, 1e-12))
    return grid


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _weigh(grid: Array, noise_per_m: float) -> None:
    """Drop the patches that are rough or seen edge on, and give the rest their noise in metres."""
    for row in range(grid.shape[0]):
        for column in range(grid.shape[1]):
            patch = grid[row, column]
            plane_m = -(patch[0] * patch[3] + patch[1] * patch[4] + patch[2] * patch[5])
            flat = 0 < patch[6] < 2.2 * noise_per_m + 2e-4 and plane_m > 0.1 * patch[2]
            patch[6] = 0.002 + 0.001 * patch[2] + noise_per_m * patch[2] * plane_m if flat else 0.0
