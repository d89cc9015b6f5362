"""The camera's optics, from still views of the board that reach the picture's corners and see it at a slant."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from calibration.sensors.board import CORNERS_M, View, find_board, pose_of, rays_of
from calibration.sensors.rig import PoorResultError, Rig, timed
from device.geometry import Array
from firmware_bridge.camera import Intrinsics
from firmware_bridge.readings import CameraFrame

PATIENCE_S, REMIND_S = 60.0, 12.0
VIEWS_EACH, MOST_SPARE_VIEWS = 2, 30
STILL_PX = 6.0  # between two pictures: faster, and blur and a rolling shutter move the corners
NEW_TURN_RAD, NEW_PLACE_M = math.radians(4), 0.03
SLANT = math.sin(math.radians(25))
OUTER_SHARE = 0.6  # of the way from the picture's middle to its edges

MOST_MISS_PX, MOST_FOCAL_SIGMA, MOST_BOW_M = 0.5, 0.0015, 0.004
MOST_UNSQUARENESS = 0.02


@dataclass(frozen=True, slots=True)
class Shot:
    view: View
    spread: Array  # its corners, from -1 to 1 across and down the picture
    turn: Rotation
    place_m: Array


def _reaches(across: int, down: int) -> Callable[[Shot], bool]:
    return lambda shot: bool((shot.spread * (across, down) > OUTER_SHARE).all(axis=1).any())


def _slanted(across: int, down: int) -> Callable[[Shot], bool]:
    return lambda shot: bool(shot.turn.apply((0, 0, 1)) @ (across, down, 0) > SLANT)


WANTED = {
    "Move to the left, and aim back at the board.": _slanted(-1, 0),
    "Move to the right, and aim back at the board.": _slanted(1, 0),
    "Move up, and aim down at the board.": _slanted(0, -1),
    "Move down, and aim up at the board.": _slanted(0, 1),
    "From straight ahead, aim at the board's bottom right corner.": _reaches(-1, -1),
    "From straight ahead, aim at the board's bottom left corner.": _reaches(1, -1),
    "From straight ahead, aim at the board's top left corner.": _reaches(1, 1),
    "From straight ahead, aim at the board's top right corner.": _reaches(-1, 1),
}


def measure_lens(rig: Rig, makers: Intrinsics) -> tuple[Intrinsics, str]:
    shots: list[Shot] = []
    for done, (instruction, suits) in enumerate(WANTED.items()):
        rig.show(done / len(WANTED))
        if sum(map(suits, shots)) < VIEWS_EACH:
            rig.say(f"{instruction} Hold still.")
            _collect(rig, makers, shots, instruction)
    return fit_lens([shot.view for shot in shots], makers)


def _collect(rig: Rig, makers: Intrinsics, shots: list[Shot], instruction: str) -> None:
    suits, last, told_s = WANTED[instruction], None, 0.0
    advice = "The camera gives no pictures. Run make doctor."
    for elapsed_s, frame in timed(rig, "camera", PATIENCE_S):
        if not (isinstance(frame, CameraFrame) and frame.colour):
            continue
        before, last = last, find_board(frame)
        if last is None:
            advice = "I cannot see the board. Light it well, and hold the camera about 30 centimetres from it."
        elif before is None or not _is_still(before, last):
            advice = "The picture is moving. Hold still, with your elbows against your body."
        elif _is_new(shot := _shot(last, makers), shots) and suits(shot):
            shots.append(shot)
            if sum(map(suits, shots)) >= VIEWS_EACH:
                return
            rig.say("Good. Move a little, and hold still again.")
            last, told_s = None, elapsed_s
        else:
            advice = f"A little further. {instruction}"
            if len(shots) < MOST_SPARE_VIEWS and _is_new(shot, shots):
                shots.append(shot)
        if elapsed_s - told_s > REMIND_S:
            rig.say(advice)
            last, told_s = None, elapsed_s
    raise PoorResultError(f"I did not get the view that I need. {advice}")


def _shot(view: View, optics: Intrinsics) -> Shot:
    turn, place_m, _ = pose_of(view.ids, rays_of(view, optics))
    return Shot(view, 2 * view.pixels / (optics.width, optics.height) - 1, Rotation.from_rotvec(turn), place_m)


def _is_still(before: View, now: View) -> bool:
    _, then, since = np.intersect1d(before.ids, now.ids, return_indices=True)
    return len(then) > 0 and np.median(np.linalg.norm(before.pixels[then] - now.pixels[since], axis=1)) < STILL_PX


def _is_new(shot: Shot, shots: list[Shot]) -> bool:
    return all(
        (shot.turn * old.turn.inv()).magnitude() > NEW_TURN_RAD or math.dist(shot.place_m, old.place_m) > NEW_PLACE_M
        for old in shots
    )


def fit_lens(views: list[View], makers: Intrinsics) -> tuple[Intrinsics, str]:
    """Paper is never flat, and a millimetre's bow would pass for a change of focal length, so the bow is fitted too."""
    across, down = (2 * (CORNERS_M[:, :2] - CORNERS_M[:, :2].mean(axis=0)) / np.ptp(CORNERS_M[:, :2], axis=0)).T
    shapes = np.column_stack([across**2, down**2, across * down])
    pixels, size = [view.pixels.astype(np.float32) for view in views], (makers.width, makers.height)

    def misses_px(values: Array) -> Array:
        (fx, fy, cx, cy), distortion, bow_m, poses = np.split(values, (4, 9, 12))
        corners_m = CORNERS_M + np.outer(shapes @ bow_m, (0, 0, 1))
        turns, places_m = Rotation.from_rotvec(poses.reshape(-1, 6)[:, :3]).as_matrix(), poses.reshape(-1, 6)[:, 3:]
        x, y, z = (np.einsum("nij,nj->ni", turns[owner], corners_m[ids]) + places_m[owner]).T
        return (_distorted(x / z, y / z, distortion) * (fx, fy) + (cx, cy) - seen).ravel()

    ids, seen = np.concatenate([view.ids for view in views]), np.vstack(pixels)
    owner = np.repeat(np.arange(len(views)), [len(view.ids) for view in views])
    flat = [CORNERS_M[view.ids].astype(np.float32) for view in views]
    flags = cv2.CALIB_USE_INTRINSIC_GUESS | cv2.CALIB_FIX_K3
    _, matrix, distortion, turns, places = cv2.calibrateCamera(
        flat, pixels, size, makers.matrix, np.zeros(5), flags=flags
    )
    start = [
        matrix[(0, 1, 0, 1), (0, 1, 2, 2)],
        distortion,
        np.zeros(3),
        np.hstack([np.array(turns), np.array(places)]),
    ]
    fit = least_squares(
        misses_px,
        np.concatenate([np.ravel(part) for part in start]),
        x_scale="jac",
        loss="soft_l1",
        f_scale=0.5,
        max_nfev=20,
    )
    optics = Intrinsics(*size, *fit.x[:4].tolist(), distortion=tuple(fit.x[4:9].tolist()))  # type: ignore[misc]
    miss_px = math.sqrt(2 * np.mean(fit.fun**2))
    focal_sigma = standard_errors(fit.jac, fit.fun)[:2].max() / optics.fx
    if np.ptp(shapes @ fit.x[9:12]) > MOST_BOW_M:
        raise PoorResultError("The board is bent. Glue it to something flat and rigid.")
    if miss_px > MOST_MISS_PX:
        raise PoorResultError(
            f"The views disagree by {miss_px:.1f} pixels. Clean the lens, flatten the board, and add light."
        )
    if abs(optics.fx / optics.fy / (makers.fx / makers.fy) - 1) > MOST_UNSQUARENESS:
        raise PoorResultError("The board's squares are not square. Print it again, at 100%.")
    if not focal_sigma <= MOST_FOCAL_SIGMA or not _can_be_undone(optics):
        raise PoorResultError("The views are too alike. Come closer, and slant and aim the camera further each way.")
    found = f"The focal length is {optics.fx:.1f} pixels, {abs(optics.fx / makers.fx - 1):.1%} from the stated one."
    return optics, f"{found} The views agree to {miss_px:.2f} pixels."


def standard_errors(jacobian: Array, residuals: Array) -> Array:
    """Huge for a number that the data do not fix."""
    _, strengths, directions = np.linalg.svd(jacobian, full_matrices=False)
    variance = residuals @ residuals / max(len(residuals) - len(strengths), 1)
    return np.sqrt(variance * ((directions / np.maximum(strengths, 1e-12)[:, None]) ** 2).sum(axis=0))


def _distorted(x: Array, y: Array, distortion: Array) -> Array:
    """OpenCV's model, which is quicker here than its projectPoints, as that works out derivatives too."""
    k1, k2, p1, p2, k3 = distortion
    r2 = x * x + y * y
    radial = 1 + r2 * (k1 + r2 * (k2 + r2 * k3))
    return np.column_stack(
        [x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x), y * radial + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y]
    )


def _can_be_undone(optics: Intrinsics) -> bool:
    """A polynomial that was fitted short of the picture's corners can fold over before it gets there."""
    corners = np.array([(x, y) for x in (0.03, 0.97) for y in (0.03, 0.97)]) * (optics.width, optics.height)
    x, y = rays_of(View(0, np.zeros(4, np.int32), corners), optics).T
    back = _distorted(x, y, np.array(optics.distortion)) * (optics.fx, optics.fy) + (optics.cx, optics.cy)
    return bool(np.abs(back - corners).max() < 2)
