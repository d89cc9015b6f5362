"""A box of a room, papered with random shapes, and the frames that a camera takes in it."""

import cv2
import numpy as np

from calibration.sequence import SequenceCamera, Shot
from device.geometry import BODY_FROM_OPTICAL, about_z, pixel_rays, rigid
from firmware_bridge.camera import ColourImage, DepthImage, Intrinsics
from firmware_bridge.readings import CameraFrame

SIZE_M = np.array([6.0, 5.0, 2.6])
PAPER_PX, PX_PER_M = 600, 100
SURVEY_LENS = Intrinsics(480, 360, 330.0, 330.0, 239.5, 179.5)
OTHER_LENS = Intrinsics(424, 240, 260.0, 260.0, 215.0, 118.0, (0.08, -0.05, 0.0, 0.0, 0.0))


def paper(seed):
    """The six faces, side by side."""
    random = np.random.default_rng(seed)
    image = np.full((PAPER_PX, 6 * PAPER_PX, 3), 150, np.uint8)
    for size in np.sort(random.uniform(2, 6, 5000) ** 2)[::-1]:
        corners = random.uniform(0, (6 * PAPER_PX, PAPER_PX)) + random.normal(0, size, (3, 2))
        cv2.fillPoly(image, [corners.astype(np.int32)], random.integers(20, 240, 3).tolist(), cv2.LINE_AA)
    return cv2.GaussianBlur(image, (0, 0), 0.7)


def pose(x, y, yaw, roll=0.0):
    pitched = cv2.Rodrigues(np.array([-0.2, 0.0, 0.0]))[0] @ about_z(roll)
    return rigid(about_z(yaw) @ BODY_FROM_OPTICAL @ pitched, (x, y, 1.4))


def render(faces, room_from_camera, lens):
    """Colour, and depth in metres."""
    rays, centre = pixel_rays(lens) @ room_from_camera[:3, :3].T + 1e-9, room_from_camera[:3, 3]
    reaches = ((rays > 0) * SIZE_M - centre) / rays
    axis, depth = reaches.argmin(axis=-1), reaches.min(axis=-1)
    x, y, z = np.moveaxis((centre + rays * depth[..., None]) * PX_PER_M, -1, 0)
    face = 2 * axis + (np.take_along_axis(rays, axis[..., None], -1)[..., 0] > 0)
    columns, rows = np.where(axis == 0, y, x) + face * PAPER_PX, np.where(axis == 2, y, z)
    return cv2.remap(faces, columns.astype(np.float32), rows.astype(np.float32), cv2.INTER_LINEAR), depth


def frame(colour, depth, lens, t_ns=0):
    encoded = cv2.imencode(".jpg", colour.astype(np.uint8))[1].tobytes()
    half = lens.subsampled(lens.width // 2, lens.height // 2)
    millimetres = None if depth is None else DepthImage(half, (1000 * depth[::2, ::2]).astype(np.uint16))
    return CameraFrame(t_ns, ColourImage(lens, encoded), millimetres)


def survey(faces, folder):
    """A turn on the spot, at each of two spots."""
    shots = []
    for number, (x, yaw) in enumerate((x, yaw) for x in (2.2, 3.8) for yaw in np.arange(0, 6.2, 0.63)):
        taken = frame(*render(faces, pose(x, 2.5, yaw), SURVEY_LENS), SURVEY_LENS)
        colour, depth = folder / f"{number}.jpg", folder / f"{number}.png"
        colour.write_bytes(taken.colour.encoded)
        cv2.imwrite(str(depth), taken.depth.millimetres)
        camera = SequenceCamera(SURVEY_LENS, taken.depth.intrinsics, 1000)
        shots.append(Shot(number, camera, colour, depth, pose(x, 2.5, yaw)))
    return shots
