"""Measuring one still's pose from another: by odometry, by local features, and by the shape of the depth images."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from scipy.linalg import block_diag

from calibration.mapping.graph import Link
from calibration.mapping.stills import Stills
from device.geometry import Array, Transform, invert, separation
from device.locate.atlas import Atlas, place_landmarks
from device.locate.confirm import Finding
from device.locate.descriptors import unit_rows
from device.locate.keyframe import stack
from device.locate.messages import Guess
from device.locate.search import Search
from device.odometry.align import align

FEWEST_INLIERS, LEAST_EVIDENCE = 14, 5.0
FEATURE_DISTRUST, DEPTH_DISTRUST = 2.0, 1.0  # an image's errors are shared by all of its points
LEAST_SIGMAS = np.repeat([0.002, 0.0004], 3)
LEAST_STEP_SIGMAS = np.array([0.015, 0.002])  # odometry's totals rise only now and then
LEAST_DEPTH_OVERLAP = 0.3
LOOKS_BACK = (1, 2, 3, 5, 8)
WIDEST_PAIR_M, WIDEST_PAIR_RAD = 2.5, math.radians(50)
MOST_FEATURE_LINKS = 3
GATE_SIGMAS = 4.0
FELT_SLACK_M = 0.005  # for each step, since depth and colour are not calibrated quite alike


@dataclass(frozen=True, slots=True)
class Closure:
    """A still that has been recognised from another pass."""

    link: Link
    evidence: float


@dataclass(frozen=True, slots=True)
class _Move:
    """One step, by odometry and depth together."""

    first_from_second: Transform
    covariance: Array  # of its shift


def step_link(stills: Stills, still: int) -> Link:
    """Odometry's account of the move from the still before."""
    guess = _by_odometry(stills, still - 1, still)
    height_m = math.sqrt(guess.sigma_m**2 + stills.drifts[still, 2] - stills.drifts[still - 1, 2])
    shifts = stills.odom_from_camera[still - 1, :3, :3] / np.array([[guess.sigma_m], [guess.sigma_m], [height_m]])
    weights = block_diag(shifts, np.eye(3) / guess.sigma_rad)
    return Link(still - 1, still, guess.site_from_camera, weights)


def seen_links(stills: Stills, steps: Iterable[Link]) -> Iterator[Link]:
    """What the images say of each step, and of the move from the last few stills, where the other senses allow it."""
    felt: dict[int, _Move] = {}
    for step in steps:
        still, guess = step.second, _by_odometry(stills, step.first, step.second)
        depth = by_depth(stills, step.first, still, guess)
        measured = [step, depth] if depth and _is_near(depth, guess) else [step]
        felt[still] = _Move(measured[-1].first_from_second, _shift_covariance(*measured))
        yield from measured[1:]
        yield from islice(_feature_links(stills, still, felt), MOST_FEATURE_LINKS)


def _feature_links(stills: Stills, still: int, felt: Mapping[int, _Move]) -> Iterator[Link]:
    for first in (still - back for back in LOOKS_BACK):
        if first < 0 or stills.pieces[first] != stills.pieces[still]:
            return
        guess = _by_odometry(stills, first, still)
        metres, radians = separation(np.eye(4), guess.site_from_camera)
        is_in_view = metres < WIDEST_PAIR_M and radians < WIDEST_PAIR_RAD
        link = by_features(stills, first, still, guess) if is_in_view else None
        if link and _is_near(link, guess) and _fits(link, [felt[k] for k in range(first + 1, still + 1)]):
            yield link


def _fits(link: Link, moves: Iterable[_Move]) -> bool:
    """On stairs and tiles, features can agree on the next tread or tile. The shape of the depth images then differs."""
    pose, covariance = np.eye(4), _shift_covariance(link)
    for move in moves:
        covariance += pose[:3, :3] @ move.covariance @ pose[:3, :3].T + FELT_SLACK_M**2 * np.eye(3)
        pose = pose @ move.first_from_second
    miss_m = link.first_from_second[:3, 3] - pose[:3, 3]
    return bool(miss_m @ np.linalg.solve(covariance, miss_m) < GATE_SIGMAS**2)


def _shift_covariance(*links: Link) -> Array:
    weights = np.vstack([link.weights for link in links])
    return np.linalg.inv(weights.T @ weights)[:3, :3].astype(float)


def by_features(stills: Stills, first: int, second: int, guess: Guess) -> Link | None:
    if (keyframe := stills.keyframe(first)) is None:
        return None
    # Gravity is no check here, since the first still's axes are not upright.
    query, camera_from_first = replace(stills.query(second), up_in_camera=None), invert(guess.site_from_camera)
    points = place_landmarks(
        np.eye(4), keyframe.in_camera_mm / 1000, keyframe.pixel_rad, unit_rows(keyframe.descriptors)
    )
    rough = query.rough_pose(query.match_near(points, camera_from_first, 3 * guess.sigma_m, 3 * guess.sigma_rad))
    if rough is None:
        return None
    solution, inliers = query.settle(points, rough)
    if len(inliers) < FEWEST_INLIERS:
        return None
    first_from_second = invert(solution.camera_from_site)
    axes = block_diag(first_from_second[:3, :3], first_from_second[:3, :3])
    covariance = FEATURE_DISTRUST**2 * axes @ np.linalg.inv(solution.information) @ axes.T + np.diag(LEAST_SIGMAS**2)
    return Link(first, second, first_from_second, np.linalg.inv(np.linalg.cholesky(covariance)))


def by_depth(stills: Stills, first: int, second: int, guess: Guess) -> Link | None:
    sigmas = min(guess.sigma_m, 0.2), min(guess.sigma_rad, 0.2)
    fit = align(stills.surfels(first), stills.surfels(second), guess.site_from_camera, *sigmas)
    if fit is None or fit.overlap < LEAST_DEPTH_OVERLAP or not len(fit.sigmas):
        return None
    weights = np.zeros((6, 6))
    weights[: len(fit.sigmas)] = fit.directions / (DEPTH_DISTRUST * (fit.sigmas + 0.001))[:, None]
    return Link(first, second, fit.key_from_camera, weights)


def recognise(stills: Stills, poses: Array, first: int, second: int) -> Closure | None:
    """The second still's pose from the first, found by its looks alone and tested as a fix is."""
    if (search := _search(stills, poses, first, second)) is None:
        return None
    search.among(np.ones(1), 1)
    if search.evidence < LEAST_EVIDENCE:
        return None
    guess = Guess(invert(poses[first]) @ search.found[0].site_from_camera, *LEAST_STEP_SIGMAS)
    link = by_features(stills, first, second, guess)
    return Closure(link, search.evidence) if link and _is_near(link, guess) else None


def overlay(stills: Stills, poses: Array, first: int, second: int, within_m: float) -> Finding | None:
    """How the second still fits the first, if it does so at all near the pose that it has."""
    if (search := _search(stills, poses, first, second)) is None:
        return None
    search.near(Guess(poses[second], 0.05, 0.01))
    near = (one for one in search.findings if separation(one.fix.site_from_camera, poses[second])[0] < within_m)
    return next(near, None)


def _search(stills: Stills, poses: Array, first: int, second: int) -> Search | None:
    """For the second still, in the first and its neighbours."""
    around = [k for k in (first, first - 1, first + 1) if 0 <= k < len(stills) and k != second]
    keyframes = {k: stills.keyframe(k) for k in around if stills.pieces[k] == stills.pieces[first]}
    posed = [replace(keyframe, site_from_camera=poses[k]) for k, keyframe in keyframes.items() if keyframe]
    return Search(stills.query(second), Atlas(*stack(posed))) if keyframes[first] else None


def placed_by(link: Link, poses: Array) -> Transform:
    """The pose that the link gives its second still."""
    return poses[link.first] @ link.first_from_second


def _by_odometry(stills: Stills, first: int, second: int) -> Guess:
    variances = stills.drifts[second, :2] - stills.drifts[first, :2] + (second - first) * LEAST_STEP_SIGMAS**2
    return Guess(invert(stills.odom_from_camera[first]) @ stills.odom_from_camera[second], *np.sqrt(variances))


def _is_near(link: Link, guess: Guess) -> bool:
    metres, radians = separation(link.first_from_second, guess.site_from_camera)
    return metres < 0.05 + GATE_SIGMAS * guess.sigma_m and radians < 0.01 + GATE_SIGMAS * guess.sigma_rad
