"""What the filter knows of the foot, as one NumPy record that compiled code can change in place."""

from typing import Any

import numpy as np

# Where each part of the state starts. TILT is the attitude's error about the world's x, y and z.
POSITION, VELOCITY, TILT, GYRO_BIAS, ACCEL_BIAS, ACCEL_SCALE, STATES = 0, 3, 6, 9, 12, 15, 16
FIRST_DEVIATIONS = [0.0] * 9 + [0.007] * 3 + [0.15] * 3 + [0.05]
POSITION_MEMORY = 0.92  # per stride: what is learnt now must not move the foot for errors made long ago

Foot = Any  # one record of FOOT
FOOT = np.dtype(
    [
        ("mean", float, STATES),
        ("covariance", float, (STATES, STATES)),
        ("world_from_sensor", float, (3, 3)),
        ("first_attitude", float, (3, 3)),  # where yaw is zero
        ("flat_attitude", float, (3, 3)),  # at the stillest moment of the latest stance
        ("since_flat_m", float, 3),  # travel since that moment
        ("flat_motion", float),
        ("flat_yaw_rad", float),
        ("told_yaw_rad", float),  # at the last stride
        ("yaw_rad", float),
        ("acceleration", float, 3),  # in the world, without gravity
        ("rate", float, 3),  # in the sensor's axes, without bias
        ("smooth_rate", float, 3),  # these two with it
        ("slow_rate", float, 3),
        ("sway", float),  # the size of smooth_rate, without bias
        ("wobble", float),  # the mean square of sway
        ("climb_m_s2", float),  # smoothed upward acceleration while still
        ("push", float),  # smoothed level acceleration, in m/s2
        ("peak_rate", float),  # these two since the last rest
        ("peak_speed_m_s", float),
        ("roughness", float),  # how much worse this sensor's shocks have proved than the noise model
        ("landing_variance", float),  # of velocity, as the foot landed
        ("misfit", float),  # the speed left over at landing, as a share of the swing's greatest
        ("turn_variance", float),  # gathered since the last stride
        # How long each condition has held.
        ("airborne_s", float),
        ("still_s", float),
        ("stood_s", float),  # the latest rest
        ("calm_s", float),
        ("quiet_s", float),
        ("steady_s", float),
        ("riding_s", float),
        ("restless_s", float),  # neither a stride nor a still moment
        ("total_moving_s", float),
        ("rested_at_s", float),
        ("lifted_at_s", float),
        ("landed_at_s", float),
        ("started", bool),
        ("aligned", bool),  # whether the attitude is known
        ("interrupted", bool),  # whether this stride has a gap in it
        ("striding", bool),
        ("landed", bool),
        ("scratch", float, (2, STATES)),
    ],
    align=True,
)


def new_foot() -> Foot:
    foot = np.zeros(1, FOOT)[0]
    foot["covariance"] = np.diag(FIRST_DEVIATIONS) ** 2
    foot["world_from_sensor"] = foot["flat_attitude"] = np.eye(3)
    foot["roughness"] = 1.0
    return foot


def begin_stride(foot: Foot) -> None:
    """Count position from where the foot last lay flat."""
    foot["mean"][POSITION:VELOCITY] = foot["since_flat_m"]
    kept = np.ones(STATES)
    kept[[POSITION, POSITION + 1, TILT + 2]], kept[POSITION + 2] = POSITION_MEMORY, 0.0
    foot["covariance"] *= np.outer(kept, kept)
    foot["told_yaw_rad"] = foot["flat_yaw_rad"]
    foot["turn_variance"] = foot["landing_variance"] = foot["misfit"] = 0.0
    foot["lifted_at_s"] = foot["rested_at_s"]
    foot["striding"] = foot["landed"] = foot["interrupted"] = False
