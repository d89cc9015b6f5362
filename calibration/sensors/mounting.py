"""The camera's rotation and delay against the body IMU, from turns that both of them saw."""

import math
from itertools import accumulate

import numpy as np
from scipy.optimize import OptimizeResult, least_squares, minimize_scalar
from scipy.spatial.transform import Rotation, Slerp

from calibration.sensors.board import View, find_board, pose_of, rays_of
from calibration.sensors.lens import standard_errors
from calibration.sensors.rig import PoorResultError, Rig, joined, timed
from device.geometry import Array
from firmware_bridge.calibrated import Gyro, Mounting
from firmware_bridge.camera import Intrinsics
from firmware_bridge.readings import SECOND_NS, CameraFrame, ImuSamples

MOVES = (
    "Aim at the board's left edge and its right edge in turn, smoothly, about a second each way.",
    "Now its top edge and its bottom edge.",
    "Now aim at its middle, and rock the camera like a steering wheel.",
)
MOVE_S = 12.0
FEWEST_TURNS, LONGEST_TURN_S, LONGEST_GAP_S = 40, 1.6, 0.04
APART = 3  # views: about one swing, so that the turn is large beside a view's error
MOST_DELAY_S, LONGEST_READOUT_S = 0.2, 0.06
MOST_MISS_DEG, MOST_SIGMA_DEG, MOST_SIGMA_MS = 0.8, 0.25, 1.25  # four sigmas are the degree and 5 ms that are promised
USUAL_MISS_RAD, USUAL_GYRO_ERROR = 0.003, 0.02


def measure_mounting(rig: Rig, optics: Intrinsics, gyro: Gyro) -> tuple[Mounting, str]:
    frames, batches = [], []
    for done, move in enumerate(MOVES):
        rig.say(move)
        for elapsed_s, reading in timed(rig, "camera", MOVE_S):
            rig.show((done + elapsed_s / MOVE_S) / len(MOVES))
            if isinstance(reading, CameraFrame):
                frames.append(reading)
            else:
                batches.append(reading)
    rig.say("You can put it down.")
    views = [view for frame in frames if (view := find_board(frame))]
    return _Turns(views, joined(batches), optics, gyro).fit()


class _Turns:
    """The turn from each view to a later one, as the board shows it and as the gyroscope felt it."""

    def __init__(self, views: list[View], samples: ImuSamples, optics: Intrinsics, gyro: Gyro) -> None:
        stamps_ns, rows = np.unique(samples.times_ns, return_index=True)
        self._times_s = times_s = (stamps_ns - stamps_ns[0]) / SECOND_NS
        self._rates = rates = samples.gyro_rad_s[rows] - np.radians(gyro.bias_deg_s)
        self._views, self._rays = views, [rays_of(view, optics) for view in views]
        self._rows = [view.pixels[:, 1] / optics.height - 0.5 for view in views]
        self._seen_s = seen_s = np.array([(view.t_ns - stamps_ns[0]) / SECOND_NS for view in views])
        # A turn counts only if the samples run unbroken through it, whatever the delay proves to be.
        run_of = np.cumsum(np.diff(times_s, prepend=0) > LONGEST_GAP_S)
        starts_s, ends_s = seen_s[:-APART] - MOST_DELAY_S, seen_s[APART:] + MOST_DELAY_S
        before, after = np.clip(np.searchsorted(times_s, [starts_s, ends_s]) - [[1], [0]], 0, len(times_s) - 1)
        is_sampled = (run_of[before] == run_of[after]) & (starts_s > 0) & (ends_s < times_s[-1])
        self._firsts = np.flatnonzero(is_sampled & (seen_s[APART:] - seen_s[:-APART] < LONGEST_TURN_S))
        if len(self._firsts) < FEWEST_TURNS:
            raise PoorResultError("I saw too little of the board. Keep it in view, add light, and move more slowly.")
        steps = Rotation.from_rotvec((rates[1:] + rates[:-1]) / 2 * np.diff(times_s)[:, None]).as_matrix()
        self._attitude = Slerp(times_s, Rotation.from_matrix(list(accumulate(steps, np.matmul, initial=np.eye(3)))))

    def fit(self) -> tuple[Mounting, str]:
        seen = self._seen(np.zeros((len(self._views), 3)))[0]
        delay_s = min(np.arange(-MOST_DELAY_S, MOST_DELAY_S, 0.01), key=lambda s: _aligned(seen, self._felt(s))[1])
        fit = self._refined(seen, np.array([*_aligned(seen, self._felt(delay_s))[0], delay_s, 0, 0, 0]))
        # Most colour cameras expose row after row, which shears the board as if it were slanted.
        at_s = self._seen_s - fit.x[3]
        rates = Rotation.from_rotvec(fit.x[:3]).apply(
            np.array([np.interp(at_s, self._times_s, r) for r in self._rates.T]).T
        )
        readout_s = minimize_scalar(
            lambda readout_s: self._seen(rates * readout_s)[1],
            bounds=(-LONGEST_READOUT_S, LONGEST_READOUT_S),
            options={"xatol": 0.001},
        ).x
        fit = self._refined(self._seen(rates * readout_s)[0], fit.x)

        miss_deg = math.degrees(np.sqrt(np.mean(fit.fun[:-3] ** 2)))
        sigmas = math.sqrt(2) * standard_errors(fit.jac, fit.fun)  # each view is in two turns
        delay_ms, turn_deg = 1000 * float(fit.x[3]), np.degrees(Rotation.from_rotvec(fit.x[:3]).as_rotvec())
        if miss_deg > MOST_MISS_DEG or abs(delay_ms) > 1000 * MOST_DELAY_S:
            raise PoorResultError(
                "The camera and the motion sensor disagree. Fix them firmly together, and keep the board still."
            )
        if not (math.degrees(sigmas[:3].max()) <= MOST_SIGMA_DEG and 1000 * sigmas[3] <= MOST_SIGMA_MS):
            raise PoorResultError(
                "The turns do not settle it. Come closer, and make all three turns wider and brisker."
            )
        found = (
            f"The motion sensor is turned by {np.linalg.norm(turn_deg):.1f} degrees, and pictures are stamped "
            f"{abs(delay_ms):.0f} milliseconds {'late' if delay_ms > 0 else 'early'}."
        )
        return Mounting(tuple(turn_deg.tolist()), delay_ms), found

    def _seen(self, turns_during_readout: Array) -> tuple[Array, float]:
        """The turns as rotation vectors, and the corners' misfit, with each corner moved to the middle row's moment."""
        poses = []
        for view, rays, rows, turn in zip(self._views, self._rays, self._rows, turns_during_readout, strict=True):
            ahead = np.column_stack([rays, np.ones(len(rays))])
            ahead += np.cross(np.outer(rows, turn), ahead)
            poses.append(pose_of(view.ids, ahead[:, :2] / ahead[:, 2:]))
        camera_from_board = Rotation.from_rotvec([pose[0] for pose in poses])
        turns = camera_from_board[self._firsts] * camera_from_board[self._firsts + APART].inv()
        return turns.as_rotvec(), sum(pose[2] for pose in poses)

    def _felt(self, delay_s: float) -> Array:
        attitudes = self._attitude(np.clip(self._seen_s - delay_s, 0, self._times_s[-1]))
        return (attitudes[self._firsts].inv() * attitudes[self._firsts + APART]).as_rotvec()

    def _refined(self, seen: Array, start: Array) -> OptimizeResult:
        """The numbers are a rotation vector, the delay, and the gyroscope's errors of scale, which are not kept."""

        def misses_rad(values: Array) -> Array:
            expected = Rotation.from_rotvec(values[:3]).apply(self._felt(values[3]) * (1 + values[4:]))
            return np.append(expected - seen, values[4:] * USUAL_MISS_RAD / USUAL_GYRO_ERROR)

        return least_squares(misses_rad, start, loss="soft_l1", f_scale=2 * USUAL_MISS_RAD, x_scale="jac")


def _aligned(seen: Array, felt: Array) -> tuple[Array, float]:
    """The rotation vector that best takes one to the other, and the misfit. It works even if nothing turned."""
    left, strengths, right = np.linalg.svd(seen.T @ felt)
    handedness = np.array([1, 1, np.sign(np.linalg.det(left @ right))])
    misfit = np.sum(seen**2) + np.sum(felt**2) - 2 * strengths @ handedness
    return Rotation.from_matrix(left * handedness @ right).as_rotvec(), float(misfit)
