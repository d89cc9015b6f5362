"""A phone's walk round a simulated building, pinned to a drawing of its walls, against the truth."""

import math
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial.transform import Rotation

from calibration.site_build.pipeline import Request, build
from device.geometry import BODY_FROM_OPTICAL, Array, rigid
from device.grid import Cell
from device.site.store import load_site
from workbench.bench.measurement import Measurement
from workbench.simulator.building import Building, make_building
from workbench.simulator.camera import Camera
from workbench.simulator.renderer import Renderer

PER_S, STEP_M = 6, 0.14
PINS, PIN_ERROR_M = 10, 0.15
M_PER_PX = 0.05


def simulated_video(scratch: Path, seed: int = 1) -> list[Measurement]:
    building, random = make_building(seed), np.random.default_rng(seed)
    poses, top_m = _round_a_block(building, random), building.layout.outline.y1
    truth_m = poses[:, :2, 3] - (0, top_m)
    _film(building, poses, scratch / "walk.mp4", random)
    cv2.imwrite(str(scratch / "plan.png"), _plan(building, 2.2, 2.3))
    pinned = np.linspace(0, len(poses) - 1, PINS).astype(int)
    pixels = (truth_m[pinned] + random.normal(0, PIN_ERROR_M, (PINS, 2))) / M_PER_PX
    lines = (f"{number / PER_S:.3f} {-y} {x} 0\n" for number, (x, y) in zip(pinned, pixels, strict=True))
    (scratch / "pins.txt").write_text("".join(lines))
    request = Request([scratch / "walk.mp4", scratch / "plan.png"], [scratch / "pins.txt"], (), [M_PER_PX])
    frames = [frame for piece in build(request, scratch / "site").pieces if piece.placed for frame in piece.frames]
    site = load_site(scratch / "site")
    errors_m = [math.dist(f.position[:2], truth_m[round(float(f.name.split("@")[1]) * PER_S)]) for f in frames]
    free_px = np.abs(site.floors[0].grid.centre(np.argwhere(site.floors[0].grid.cells == Cell.FREE)) / M_PER_PX)
    inside = ndimage.binary_erosion(_plan(building, 0.1, 1.9) == 0, iterations=2)
    blocked = ndimage.map_coordinates(inside, free_px.T[::-1], order=0, cval=1)
    row = partial(Measurement, source=f"{len(poses) * STEP_M:.0f} m in building {seed}, simulated")
    return [
        row("pinned video: frames lost", unit=f"of {site.frames_total}", ours=site.frames_total - site.frames_used),
        row("pinned video: error of the path", unit="m RMS", ours=math.sqrt(np.mean(np.square(errors_m)))),
        row("pinned video: free cells in an obstacle", unit="%", ours=100 * blocked.mean()),
    ]


def _round_a_block(building: Building, random: np.random.Generator) -> Array:
    halls = building.layout.corridors
    south, north = sorted(hall.rect.centre[1] for hall in halls if hall.along_x)
    west, east = sorted(hall.rect.centre[0] for hall in halls if not hall.along_x)[-2:]
    corners = np.array(
        [(west + 2, south), (east, south), (east, north), (west, north), (west, south), (west + 5, south)]
    )
    along_m = np.append(0, np.linalg.norm(np.diff(corners, axis=0), axis=1).cumsum())
    path = np.interp(np.arange(0, along_m[-1], STEP_M), along_m, corners @ (1, 1j))
    path = ndimage.gaussian_filter1d(path, 0.7 / STEP_M, mode="nearest")
    sway = ndimage.gaussian_filter1d(random.normal(0, 0.08, (len(path), 4)), 2, axis=0)
    angles = np.column_stack([np.angle(np.gradient(path)), np.full(len(path), 0.2), np.zeros(len(path))]) + sway[:, :3]
    turns = Rotation.from_euler("ZYX", angles).as_matrix() @ BODY_FROM_OPTICAL
    return np.array([rigid(t, (p.real, p.imag, 1.4 + z)) for t, p, z in zip(turns, path, sway[:, 3], strict=True)])


def _film(building: Building, poses: Array, path: Path, random: np.random.Generator) -> None:
    camera = Camera(Renderer(building, []), random)
    size = camera.colour_intrinsics.width, camera.colour_intrinsics.height
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), PER_S, size)
    for pose, earlier in zip(poses, [poses[0], *poses], strict=False):
        video.write(camera.colour(pose, earlier, 1 / PER_S).decode())
    video.release()


def _plan(building: Building, low_m: float, high_m: float) -> NDArray[np.uint8]:
    """Whatever lies between two heights, in black."""
    outline = building.layout.outline
    picture = np.full((round(outline.y1 / M_PER_PX), round(outline.x1 / M_PER_PX)), 255, np.uint8)
    for box in building.boxes():
        if box.bottom_m < high_m and box.top_m > low_m:
            shape = (box.x, outline.y1 - box.y), (box.length_m, box.width_m), -math.degrees(box.yaw_rad)
            cv2.fillConvexPoly(picture, np.rint(cv2.boxPoints(shape) / M_PER_PX).astype(np.int32), (0,))
    return picture
