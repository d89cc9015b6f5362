"""Made-up foot recordings whose every footprint is known."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from device.geometry import GRAVITY_M_S2
from firmware_bridge.readings import SECOND_NS, FootImu

RATE_HZ = 200


@dataclass(frozen=True)
class Step:
    forward_m: float = 1.3
    left_m: float = 0.0
    up_m: float = 0.0
    turn_rad: float = 0.0
    slope: float = 0.0  # of the floor where it lands
    swing_s: float = 0.6
    stance_s: float = 0.5
    pitch_rad: float = 0.6
    clearance_m: float = 0.08


def walk(steps, stand_s=2.0, gyro_bias_deg_s=0.8, accel_scale=1.03):
    """The samples, and where each step ends. The walk starts at the origin, along x, with the sensor level."""
    pose = np.zeros(5)  # x, y, z, yaw, pitch
    parts, footprints = [np.tile(pose, (round(stand_s * RATE_HZ), 1))], []
    for step in steps:
        move = complex(step.forward_m, step.left_m) * np.exp(1j * pose[3])
        change = np.array([move.real, move.imag, step.up_m, step.turn_rad, -math.atan(step.slope) - pose[4]])
        share = np.linspace(0, 1, round(step.swing_s * RATE_HZ))
        swing = pose + np.outer(share**3 * (10 - 15 * share + 6 * share**2), change)
        swing[:, 2] += step.clearance_m * np.sin(np.pi * share) ** 4
        swing[:, 4] += step.pitch_rad * np.sin(math.tau * share) * np.sin(np.pi * share)
        pose = pose + change
        parts += [swing, np.tile(pose, (round(step.stance_s * RATE_HZ), 1))]
        footprints.append(pose[:3])
    poses = np.vstack([*parts, np.tile(pose, (RATE_HZ, 1))])
    attitude = Rotation.from_euler("ZY", poses[:, 3:])
    force = attitude[1:-1].inv().apply(np.diff(poses[:, :3], 2, axis=0) * RATE_HZ**2 + (0, 0, GRAVITY_M_S2))
    rate = (attitude[:-2].inv() * attitude[2:]).as_rotvec() * RATE_HZ / 2
    rng = np.random.default_rng(0)
    force = force * accel_scale + rng.normal(0, 0.02, force.shape)
    rate = rate + math.radians(gyro_bias_deg_s) + rng.normal(0, 0.002, rate.shape)
    return FootImu(np.arange(len(rate)) * (SECOND_NS // RATE_HZ), force, rate), np.array(footprints)


def table(samples):
    """Rows of t, accelerometer and gyroscope."""
    return np.column_stack([samples.times_ns / SECOND_NS, samples.accel_m_s2, samples.gyro_rad_s])
