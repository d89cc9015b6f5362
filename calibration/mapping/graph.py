"""The pose graph: robust least squares over every still's pose, in a frame with z up.

A pose's error is a shift and then a turn about its own centre, in the map's axes.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import splu
from scipy.spatial.transform import Rotation

from device.geometry import Array, Transform

Indices = NDArray[np.intp]

OUTLYING = 12.0  # the squared misfit, in sigmas, at which a measurement counts for half
MOST_ROUNDS, TRUSTING_ROUNDS = 12, 2
SETTLED_M = 0.004
FLOOR_SIGMA_M = 0.02


@dataclass(frozen=True, slots=True)
class Link:
    """One still's pose as measured from another.

    `weights` (6 x 6) turns an error, a shift and a turn in the first's axes, into sigmas. It may have rows of zeros.
    """

    first: int
    second: int
    first_from_second: Transform
    weights: Array


@dataclass(frozen=True, slots=True)
class Plumbs:
    """Stills that know which way is up, a row each."""

    stills: Indices
    up_in_camera: Array
    sigmas_rad: Array


@dataclass(frozen=True, slots=True)
class Footings:
    """Stills that see a point of a level floor, a row each. Floors are numbered from 0, and their heights are found."""

    stills: Indices
    in_camera: Array
    floors: Indices


@dataclass(frozen=True, slots=True)
class _Terms:
    """Measurements of one kind, in sigmas: each has a misfit, and a Jacobian for each of the nodes that it ties."""

    misfits: Array
    nodes: tuple[Indices, ...]
    jacobians: tuple[Array, ...]


def solve(
    poses: Array, links: Sequence[Link], plumbs: Plumbs, footings: Footings, fixed: NDArray[np.bool_], fresh: int = 0
) -> Array:
    """Better poses. The last `fresh` links are believed at first, however far they are from being met."""
    poses, stacked, floor_count = poses.copy(), _stacked(links), footings.floors.max(initial=-1) + 1
    seen_m = _floor_points(poses, footings)[:, 2]
    heights_m = np.bincount(footings.floors, seen_m, floor_count) / np.bincount(footings.floors).clip(1)
    damping = np.vstack([_gauge(len(poses), *stacked[:2]), np.tile([1, 1, 1e-6, 1, 1, 1], (floor_count, 1))])
    free = np.repeat(np.append(~fixed, np.ones(floor_count, bool)), 6)
    for turn in range(MOST_ROUNDS if (~fixed).any() else 0):
        terms = [_link_terms(poses, *stacked), _plumb_terms(poses, plumbs), _floor_terms(poses, footings, heights_m)]
        trusts = [1 / (1 + (term.misfits**2).sum(axis=1) / OUTLYING) for term in terms]
        is_trusting = fresh > 0 and turn < TRUSTING_ROUNDS
        if is_trusting:
            trusts[0][-fresh:] = 1
        step = _step(terms, trusts, damping.ravel(), free)
        poses[:, :3, 3] += step[: len(poses), :3]
        poses[:, :3, :3] = Rotation.from_rotvec(step[: len(poses), 3:]).as_matrix() @ poses[:, :3, :3]
        heights_m = heights_m + step[len(poses) :, 2]
        if not is_trusting and np.abs(step).max() < SETTLED_M:
            break
    return poses


def groups(count: int, first: Sequence[int] | Indices, second: Sequence[int] | Indices) -> Indices:
    """A label for each still, shared by those that these pairs connect."""
    ties = sparse.coo_array((np.ones(len(first)), (first, second)), (count, count))
    return connected_components(ties, directed=False)[1].astype(np.intp)


def _gauge(count: int, first: Indices, second: Indices) -> Array:
    """Nothing says where a group of stills is as a whole, so its first one is held lightly where it is."""
    damping = np.zeros((count, 6))
    damping[np.unique(groups(count, first, second), return_index=True)[1]] = 1
    return damping


def _stacked(links: Sequence[Link]) -> tuple[Indices, Indices, Array, Array]:
    first, second = np.array([(link.first, link.second) for link in links], np.intp).reshape(-1, 2).T
    measured = np.array([link.first_from_second for link in links]).reshape(-1, 4, 4)
    return first, second, measured, np.array([link.weights for link in links]).reshape(-1, 6, 6)


def _link_terms(poses: Array, first: Indices, second: Indices, measured: Array, weights: Array) -> _Terms:
    first_from_map, away = poses[first, :3, :3].mT, poses[second, :3, 3] - poses[first, :3, 3]
    turns = first_from_map @ poses[second, :3, :3] @ measured[:, :3, :3].mT
    errors = np.hstack([np.matvec(first_from_map, away) - measured[:, :3, 3], Rotation.from_matrix(turns).as_rotvec()])
    of_second = np.zeros((len(first), 6, 6))
    of_second[:, :3, :3] = of_second[:, 3:, 3:] = first_from_map
    of_first = -of_second
    of_first[:, :3, 3:] = first_from_map @ _crosses(away)
    return _Terms(np.matvec(weights, errors), (first, second), (weights @ of_first, weights @ of_second))


def _plumb_terms(poses: Array, plumbs: Plumbs) -> _Terms:
    ups = np.matvec(poses[plumbs.stills, :3, :3], plumbs.up_in_camera) / plumbs.sigmas_rad[:, None]
    jacobians = np.zeros((len(ups), 2, 6))
    jacobians[:, :, 3:] = -_crosses(ups)[:, :2]
    return _Terms(ups[:, :2], (plumbs.stills,), (jacobians,))


def _floor_terms(poses: Array, footings: Footings, heights_m: Array) -> _Terms:
    """A floor is a node after the stills, of which only the height matters."""
    points = _floor_points(poses, footings)
    of_floor = np.tile(-np.eye(6)[2], (len(points), 1, 1))
    of_still = -of_floor
    of_still[:, 0, 3:] = -_crosses(points - poses[footings.stills, :3, 3])[:, 2]
    misfits = (points[:, 2] - heights_m[footings.floors])[:, None] / FLOOR_SIGMA_M
    nodes = (footings.stills, len(poses) + footings.floors)
    return _Terms(misfits, nodes, (of_still / FLOOR_SIGMA_M, of_floor / FLOOR_SIGMA_M))


def _floor_points(poses: Array, footings: Footings) -> Array:
    return np.matvec(poses[footings.stills, :3, :3], footings.in_camera) + poses[footings.stills, :3, 3]


def _crosses(vectors: Array) -> Array:
    return np.cross(np.eye(3), vectors[:, None, :])


def _step(terms: list[_Terms], trusts: list[Array], damping: Array, free: NDArray[np.bool_]) -> Array:
    """One step of Gauss and Newton, a row for each node."""
    normal, gradient = sparse.diags_array(damping).tocsr(), np.zeros(len(free))
    for term, trust in zip(terms, trusts, strict=True):
        if len(trust):
            roots = np.sqrt(trust)[:, None]
            blocks = np.stack(term.jacobians, axis=1) * roots[..., None, None]
            layout = np.column_stack(term.nodes).ravel(), len(term.nodes) * np.arange(len(trust) + 1)
            shape = (term.misfits.size, len(free))
            jacobian = sparse.bsr_array((blocks.reshape(-1, *blocks.shape[2:]), *layout), shape)
            normal, gradient = normal + jacobian.T @ jacobian, gradient + jacobian.T @ (term.misfits * roots).ravel()
    step, system = np.zeros(len(free)), normal.tocsc()[free][:, free]
    factors = splu(system, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    step[free] = -factors.solve(gradient[free])
    return step.reshape(-1, 6)
