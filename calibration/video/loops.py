"""Joining a reconstruction to itself where the walk came back, so that its drift is spread round the loop."""

import math
from collections.abc import Iterator

import numpy as np
import pycolmap
from scipy.spatial import KDTree

from calibration.video.graph import Graph
from calibration.video.path import way_walked
from device.geometry import Array

LEAST_LOOP = 4.0  # times the distance to what is in view
MOST_DRIFT = 0.03  # of the way walked: a match that needs more than this is taken for a look-alike
SAME_VIEW_COSINE = math.cos(math.radians(25))
FEWEST_INLIERS = 40


def close_loops(model: pycolmap.Reconstruction, graph: Graph, scene_depth: float) -> None:
    images = [model.images[image_id] for image_id in sorted(model.reg_image_ids())]
    centres = np.array([image.projection_center() for image in images])
    walked = way_walked(centres)
    joined = [
        _join(model, graph, images[first], images[second], MOST_DRIFT * (walked[second] - walked[first]))
        for first, second in _revisits(images, centres, walked, scene_depth)
    ]
    if any(joined):
        options = pycolmap.BundleAdjustmentOptions(print_summary=False)
        options.refine_focal_length = options.refine_extra_params = False
        options.ceres.loss_function_type = pycolmap.LossFunctionType.SOFT_L1
        options.ceres.solver_options.num_threads, options.ceres.solver_options.max_num_iterations = 1, 30
        config = pycolmap.BundleAdjustmentConfig()
        for image in images:
            config.add_image(image.image_id)
        config.fix_gauge(pycolmap.BundleAdjustmentGauge.TWO_CAMS_FROM_WORLD)
        pycolmap.create_default_bundle_adjuster(options, config, model).solve()


def _revisits(images: list[pycolmap.Image], centres: Array, walked: Array, depth: float) -> Iterator[tuple[int, int]]:
    """Each frame, after the nearest much earlier one that faced the same way."""
    headings, tree = np.array([image.viewing_direction() for image in images]), KDTree(centres)
    for second, centre in enumerate(centres):
        near = np.array(tree.query_ball_point(centre, depth))
        near = near[
            (walked[second] - walked[near] > LEAST_LOOP * depth)
            & (headings[near] @ headings[second] > SAME_VIEW_COSINE)
        ]
        if len(near):
            yield int(near[np.linalg.norm(centres[near] - centre, axis=1).argmin()]), second


def _join(
    model: pycolmap.Reconstruction, graph: Graph, first: pycolmap.Image, second: pycolmap.Image, most_drift: float
) -> bool:
    """Let the second frame observe the first's points, if they give it a pose near the one that it has."""
    matches = graph.matches(first.image_id - 1, second.image_id - 1).tolist()
    seen = [(first.point2D(ours).point3D_id, theirs) for ours, theirs in matches if first.point2D(ours).has_point3D()]
    if len(seen) < FEWEST_INLIERS:
        return False
    pixels = np.array([second.point2D(index).xy for _, index in seen])
    points = np.array([model.points3D[point_id].xyz for point_id, _ in seen])
    options = pycolmap.AbsolutePoseEstimationOptions(ransac={"max_error": 2.5, "random_seed": 0})
    found = pycolmap.estimate_absolute_pose(pixels, points, model.cameras[second.camera_id], options)
    if not found or found["num_inliers"] < FEWEST_INLIERS:
        return False
    if math.dist(found["cam_from_world"].inverse().translation, second.projection_center()) > most_drift:
        return False
    for (point_id, index), inlier in zip(seen, found["inlier_mask"], strict=True):
        if inlier and second.point2D(index).has_point3D():
            model.delete_observation(second.image_id, index)
        if inlier and model.exists_point3D(point_id):
            model.add_observation(point_id, pycolmap.TrackElement(second.image_id, index))
    return True
