"""A gyroscope's gain, from how far gravity shows it to have been tipped between rests (after Tedaldi et al., 2014).

The foot tracker takes a gain that is 1% off for an error of the accelerometer, and makes strides up to 3% off.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from calibration.sensors.rig import PoorResultError, Rig, joined, timed
from device.geometry import Array
from firmware_bridge.calibrated import Calibration, Corrector, Gain
from firmware_bridge.readings import SECOND_NS, ImuSamples

PATIENCE_S = 120.0
REST_NS, MOST_REST_RAD_S = 4 * SECOND_NS // 10, math.radians(1.5)
LONGEST_TIP_NS, LONGEST_GAP_NS, LEAST_TIP_RAD = 6 * SECOND_NS, SECOND_NS // 30, math.radians(45)
FEWEST_TIPS = 8
USUAL_MISS_RAD, MOST_MISS_RAD = 0.005, 0.02
WANTED_SIGMA, MOST_GAIN_ERROR = 0.0015, 0.06


@dataclass(frozen=True, slots=True)
class _Tip:
    up_before: Array
    turns_rad: Array  # from each sample to the next
    up_after: Array

    def miss(self, gain: Array) -> Array:
        turns = Rotation.from_rotvec(self.turns_rad / gain).as_matrix()
        while (count := len(turns)) > 1:  # in pairs, which keeps the loop short
            turns = np.concatenate([turns[: count - 1 : 2] @ turns[1::2], turns[count - count % 2 :]])
        return turns[0] @ self.up_after - self.up_before


def measure_gain(rig: Rig, known: Calibration) -> tuple[Gain, str]:
    correct = Corrector(Calibration(foot_gyro=known.foot_gyro, foot_accel=known.foot_accel))
    rig.say("Tip it from one side to another, in every direction, until I speak. Let it lie for a second on each.")
    tips, piece, since_rest = list[_Tip](), list[ImuSamples](), list[ImuSamples]()
    for _, reading in timed(rig, "foot sensor", PATIENCE_S):
        piece += correct([reading])
        if reading.t_ns - piece[0].times_ns[0] < REST_NS:
            continue
        latest, piece = joined(piece), []
        if np.linalg.norm(latest.gyro_rad_s, axis=1).mean() > MOST_REST_RAD_S:
            since_rest += [latest] if since_rest else []
            continue
        tip, since_rest = _tip_of([*since_rest, latest]), [latest]
        if tip:
            tips.append(tip)
            fit = least_squares(lambda gain: np.hstack([tip.miss(gain) for tip in tips]), np.ones(3), max_nfev=4)
            sigma = USUAL_MISS_RAD / max(np.linalg.svd(fit.jac, compute_uv=False).min(), 1e-9)
            rig.show(min(len(tips) / FEWEST_TIPS, (WANTED_SIGMA / sigma) ** 2))
            if len(tips) >= FEWEST_TIPS and sigma < WANTED_SIGMA:
                return _judged(fit.x, math.sqrt(2 * fit.cost / len(tips)))
    raise PoorResultError("It was not tipped enough. Use all six sides, and let go of it on each.")


def _tip_of(pieces: list[ImuSamples]) -> _Tip | None:
    """The first and last pieces are rests."""
    before, after = (
        force / np.linalg.norm(force) for force in (pieces[end].accel_m_s2.mean(axis=0) for end in (0, -1))
    )
    samples = joined(pieces)
    steps_ns = np.diff(samples.times_ns)
    if not before @ after < math.cos(LEAST_TIP_RAD):
        return None
    if steps_ns.sum() > LONGEST_TIP_NS or steps_ns.max() > LONGEST_GAP_NS:
        return None
    return _Tip(before, (samples.gyro_rad_s[1:] + samples.gyro_rad_s[:-1]) / 2 * steps_ns[:, None] / SECOND_NS, after)


def _judged(gain: Array, miss_rad: float) -> tuple[Gain, str]:
    if miss_rad > MOST_MISS_RAD:
        raise PoorResultError("Its turns disagree with gravity. Tip it more gently, and do not let it drop.")
    if (error := np.abs(gain - 1).max()) > MOST_GAIN_ERROR:
        raise PoorResultError(f"It measures turns {error:.0%} off. If this happens again, replace it.")
    return Gain(tuple(gain.tolist())), f"The gain was {error:.1%} off."
