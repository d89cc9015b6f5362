"""What the network learns from: upright images, their poses in the site, and anchor poses that cover them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from calibration.visual.train import another_view
from device.geometry import Array, Transform, about_z, rigid
from device.locate.backbone import Backbone
from device.locate.sight import roll_of
from device.locate.tuned import METRES_A_UNIT
from device.locate.visual_map import VisualMap
from device.locate.walk import Walk
from firmware_bridge.errors import InputError
from firmware_bridge.readings import CameraFrame

FEWEST_EXAMPLES, MOST_EXAMPLES, MOST_ANCHORS = 16, 30_000, 2000
ANCHOR_M, ANCHOR_RAD = 1.0, 0.6  # each counts as one step from an anchor to the next
SHARPNESS = 3.0
PLAIN_SHARE = 0.15  # of the views, which are shown as they were filmed


@dataclass(frozen=True, slots=True)
class Example:
    upright: NDArray[np.uint8]
    focal_px: float
    site_from_camera: Transform  # of the upright image


def located_examples(visual: VisualMap, walks: Iterable[Iterable[CameraFrame]]) -> list[Example]:
    """The site itself places the frames. So they need no poses, and those of another building teach nothing."""
    backbone, examples = Backbone(), []
    for frames in walks:
        walk = Walk(visual)
        for frame in frames:
            if frame.colour is None or (pose := walk.update(frame)) is None:
                continue
            lens, roll_rad = frame.colour.intrinsics, roll_of(pose[2, :3])
            upright = backbone.upright(frame.colour.decode(), roll_rad)
            focal_px = lens.fx * (upright[..., 0].size / (lens.width * lens.height)) ** 0.5
            examples.append(Example(upright, focal_px, pose @ rigid(about_z(roll_rad))))
            if len(examples) > MOST_EXAMPLES:
                raise InputError(f"training takes {MOST_EXAMPLES} frames at most; give fewer walks")
    if len(examples) < FEWEST_EXAMPLES:
        raise InputError(f"{len(examples)} frames fit the site, and training needs {FEWEST_EXAMPLES}; give its survey")
    return examples


def choose_anchors(examples: Sequence[Example]) -> Array:
    """Each is the pose furthest from the earlier ones, until every pose is within a step of one."""
    poses = np.array([example.site_from_camera for example in examples])
    chosen, steps = [0], _steps(poses, poses[0])
    while steps.max() > 1 and len(chosen) < MOST_ANCHORS:
        chosen.append(int(steps.argmax()))
        steps = np.minimum(steps, _steps(poses, poses[chosen[-1]]))
    return poses[chosen]


def varied(example: Example, random: np.random.Generator) -> tuple[NDArray[np.uint8], Transform]:
    """In other light, through another lens, and turned; with the pose of that view."""
    if random.random() < PLAIN_SHARE:
        return example.upright, example.site_from_camera
    image, turn, _ = another_view(example.upright, example.focal_px, random)
    return image, example.site_from_camera @ rigid(turn)


def wanted_output(site_from_anchors: Array, site_from_camera: Transform) -> NDArray[np.float32]:
    """A row for each anchor: its share of the belief, in place of a score, and the shift and turn from it."""
    nearness = -SHARPNESS * _steps(site_from_anchors, site_from_camera) ** 2
    shares = np.exp(nearness - nearness.max())
    offsets = np.linalg.inv(site_from_anchors) @ site_from_camera
    turns = Rotation.from_matrix(offsets[:, :3, :3]).as_rotvec()
    return np.column_stack([shares / shares.sum(), offsets[:, :3, 3] / METRES_A_UNIT, turns]).astype(np.float32)


def _steps(poses: Array, pose: Transform) -> Array:
    apart_m, turned = (np.linalg.norm(poses[:, :3, axis] - pose[:3, axis], axis=1) for axis in (3, 2))
    return np.hypot(apart_m / ANCHOR_M, turned / ANCHOR_RAD)
