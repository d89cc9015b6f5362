"""Small surveys of boxes, ray-cast with a depth camera's noise, and a site made up without one."""

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from calibration.tum import write_trajectory
from device.geometry import BODY_FROM_OPTICAL, pixel_rays, rigid
from device.grid import Cell, Grid
from device.site.model import Floor, Place, Site, Voxels
from firmware_bridge.camera import Intrinsics

LENS = Intrinsics(160, 120, 95.0, 95.0, 79.5, 59.5)
EDGE_X = 6.0
# x0, x1, y0, y1, z0, z1: a corridor along x, with a 0.9 m doorway at x = 3, that ends at EDGE_X.
FLOOR = (-3, EDGE_X, -1.2, 1.2, -3, 0)
WALLS = [(-3, 10, 1.2, 1.3, -3, 2.7), (-3, 10, -1.3, -1.2, -3, 2.7), (-3.1, -3, -2, 2, 0, 2.7)]
DOORWAY = [(3, 3.12, 0.47, 1.2, 0, 2.7), (3, 3.12, -1.2, -0.43, 0, 2.7), (3, 3.12, -1.2, 1.2, 2.05, 2.7)]
SIGN, BOX, POLE = (1.5, 1.53, 0.5, 0.9, 1.6, 1.85), (1.5, 1.8, -0.9, -0.6, 0, 0.15), (4.5, 4.54, 0.6, 0.64, 0, 2.7)
CORRIDOR = [FLOOR, *WALLS, *DOORWAY, SIGN, BOX, POLE]
STAIRS_DOWN = [(EDGE_X, EDGE_X + 0.28 * n, -1.2, 1.2, -3, -0.17 * n) for n in range(1, 11)]
STAIRS_UP = [(EDGE_X + 0.28 * n, 10, -1.2, 1.2, -3, 0.17 * (n + 1)) for n in range(10)]


def there_and_back(lift_m=0.0):
    stops = [(x, 0) for x in np.arange(-2, 5.6, 0.25)] + [(x, 180) for x in np.arange(5.5, -1, -0.25)]
    for number, (x, yaw) in enumerate(stops):
        angles = [yaw + 15 * np.sin(number), 15 + 4 * np.cos(1.3 * number), 2 * np.sin(2 * number)]
        facing = Rotation.from_euler("ZYX", angles, degrees=True).as_matrix() @ BODY_FROM_OPTICAL
        yield rigid(facing, (x, 0.02 * np.sin(number), 1.4 + lift_m))


def cast(boxes, pose):
    inverse = 1 / (np.moveaxis(pixel_rays(LENS) @ np.float32(pose[:3, :3].T), -1, 0).copy() + np.float32(1e-9))
    depth = np.full(inverse.shape[1:], np.inf, np.float32)
    for box in boxes:
        low, high = (np.float32(box[side::2] - pose[:3, 3])[:, None, None] * inverse for side in (0, 1))
        enter, leave = np.minimum(low, high).max(axis=0), np.maximum(low, high).min(axis=0)
        depth = np.where((enter > 0) & (enter <= leave), np.minimum(depth, enter), depth)
    return np.where(depth < 6, depth, 0)


def write_survey(folder, boxes, poses=None, spoil=None, source_from_world=None, colour=False):
    """`spoil(depth, points, rng)` may damage each frame."""
    rng, poses = np.random.default_rng(1), list(poses or there_and_back())
    (folder / "depth").mkdir(parents=True)
    stated = []
    for number, pose in enumerate(poses):
        depth = cast(boxes, pose)
        points = (pixel_rays(LENS) * depth[..., None]) @ pose[:3, :3].T + pose[:3, 3]
        if colour:
            tiles = np.sin(np.floor(points / 0.15 + 0.01) @ (12.9898, 78.233, 37.719)) * 43758.5 % 1
            cv2.imwrite(str(folder / f"depth/{number}.jpg"), np.uint8(255 * tiles))
        depth += cv2.resize(rng.normal(size=(30, 40)), (160, 120)) * (0.002 + 0.004 * depth**2) * (depth > 0)
        for row, column in rng.integers(0, depth.shape, (4, 2)):
            depth[row : row + 3, column : column + 3] = rng.uniform(0.5, 3)
        if spoil:
            spoil(depth, points, rng)
        cv2.imwrite(str(folder / f"depth/{number}.png"), np.uint16(depth.clip(0) * 1000))
        error = rigid(Rotation.from_rotvec(rng.normal(0, 0.004, 3)).as_matrix(), rng.normal(0, 0.015, 3))
        stated.append((number * 10**8, (np.eye(4) if source_from_world is None else source_from_world) @ pose @ error))
    for listing, kind in [("depth.txt", "png"), ("rgb.txt", "jpg")][: 1 + colour]:
        (folder / listing).write_text("".join(f"{n / 10} depth/{n}.{kind}\n" for n in range(len(poses))))
    (folder / "camera.txt").write_text("95 95 79.5 59.5 0 0 0 0 0 1000 160 120 160 120\n")
    write_trajectory(folder / "groundtruth.txt", stated)
    return folder


def made_up_site(visual=None, places=(("kitchen", 1.0, 1.0), ("exit", 4.0, 2.0))):
    """An empty room of 5 x 3 m."""
    cells = np.pad(np.full((98, 58), Cell.FREE, np.uint8), 1, constant_values=Cell.OBSTACLE)
    floor = Floor("floor 1", 0.0, Grid(np.zeros(2), 0.05, cells))
    named = tuple(Place(name, floor.name, x_m, y_m) for name, x_m, y_m in places)
    return Site("clinic", (floor,), named, Voxels(0.05, np.int32([[1, 2, -3]])), visual, np.eye(4), 9, 10)
