"""Running each stage once on a made-up room, so that its kernels are compiled or loaded before anyone relies on it."""

import math
from typing import TYPE_CHECKING

import cv2
import numpy as np

from device.geometry import BODY_FROM_OPTICAL, GRAVITY_M_S2, Array, Transform, about_z, pixel_rays, rigid
from firmware_bridge.camera import ColourImage, DepthImage, Intrinsics
from firmware_bridge.readings import SECOND_NS, BodyImu, CameraFrame, FootImu, Tick

if TYPE_CHECKING:
    from device.locate.locator import Locator
    from device.locate.messages import FixResult
    from device.rooms.classifier import RoomClassifier
    from device.settings import Settings

OPTICS = Intrinsics(640, 480, 385.0, 385.0, 319.5, 239.5)
ROOM_M = np.array([[-2.0, -1.3, 0.0], [2.7, 1.3, 2.6]])  # its lowest and highest corners
PITCH_RAD = math.radians(15)
FRAME_NS, SAMPLE_NS = SECOND_NS // 10, SECOND_NS // 200
FRAMES = 14


def pose_at(x_m: float, yaw_rad: float = 0.0) -> Transform:
    down = cv2.Rodrigues(np.array([0, PITCH_RAD, 0]))[0]
    return rigid(about_z(yaw_rad) @ down @ BODY_FROM_OPTICAL, (x_m, 0, 1.4))


def depth_at(pose: Transform) -> DepthImage:
    optics = OPTICS.subsampled(320, 240)
    return DepthImage(optics, (1000 * _surfaces(pose, optics)[0]).astype(np.uint16))


def colour_at(pose: Transform) -> ColourImage:
    """Every surface is tiled in random greys."""
    tiles = np.floor(_surfaces(pose, OPTICS)[1] * 7 + 0.37).astype(int) % 64
    greys = np.random.default_rng(0).integers(0, 256, (64, 64, 64), np.uint8)
    return ColourImage(OPTICS, cv2.imencode(".jpg", greys[tiles[..., 0], tiles[..., 1], tiles[..., 2]])[1].tobytes())


def rehearse_engine(settings: "Settings") -> bool:
    """Whether it tracked the camera and planned a route round a wall."""
    from device.engine import Engine
    from device.grid import Cell, Grid
    from device.guide.planner import plan_route
    from device.guide.terrain import Terrain
    from device.objects.lattice import levels_over

    engine, rng, pose = Engine(None, settings), np.random.default_rng(0), pose_at(0)
    still = depth_at(pose)
    for frame in range(1, FRAMES):
        times_ns = np.arange(frame * FRAME_NS - FRAME_NS, frame * FRAME_NS, SAMPLE_NS) + SAMPLE_NS
        for kind in (FootImu, BodyImu):
            accel, gyro = rng.normal(0, 0.002, (2, len(times_ns), 3))
            engine.step(kind(times_ns, accel + GRAVITY_M_S2 * pose[2, :3], gyro))
        depth = DepthImage(still.intrinsics, still.millimetres + frame % 2)  # an exact repeat would be refused
        engine.step(CameraFrame(frame * FRAME_NS - SAMPLE_NS, None, depth))
        engine.step(Tick(frame * FRAME_NS))
    levels_over(np.zeros((1, 3), np.int32))  # for the clerk, which would take too long to compile it when asked
    cells = np.full((80, 80), Cell.FREE, np.uint8)
    cells[38:42, :45] = Cell.OBSTACLE
    route = plan_route(Terrain(Grid(np.zeros(2), 0.05, cells)), np.array([1.0, 1.0]), np.array([3.0, 1.0]))
    return engine.motion is not None and route is not None and len(route.waypoints) > 2


def rehearse_locator(locator: "Locator | RoomClassifier") -> "FixResult":
    from device.locate.messages import FixRequest, Guess

    pose = pose_at(0)
    frame = CameraFrame(0, colour_at(pose), depth_at(pose))
    return locator.locate(FixRequest(frame, (Guess(pose, 0.2, 0.1),), True, pose[2, :3].copy()))


def _surfaces(pose: Transform, optics: Intrinsics) -> tuple[Array, Array]:
    """For each pixel, its depth and its point in the room."""
    rays = pixel_rays(optics) @ pose[:3, :3].T + 1e-9
    depth_m = ((np.where(rays > 0, ROOM_M[1], ROOM_M[0]) - pose[:3, 3]) / rays).min(axis=-1)
    return depth_m, pose[:3, 3] + rays * depth_m[..., None]
