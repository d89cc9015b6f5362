"""How far a track is from the truth, and whether the strides' covariances were honest about it."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from device.geometry import Array
from device.track.stride import Stride
from firmware_bridge.errors import InputError
from firmware_bridge.readings import SECOND_NS
from workbench.foot.table import Table

ALIGNED_OVER_M = 5.0
CHORD_M = 0.25  # distance is counted in chords, so that jitter adds nothing
ELLIPSE_95 = 5.991  # chi-squared with two degrees of freedom
STANCE_S = 0.1  # after landing, when a dense truth is read


@dataclass(frozen=True, slots=True)
class Score:
    """In metres. A loop, whose truth is only its two ends, has no RMS; a truth without height has no vertical error."""

    rms_horizontal_m: float | None
    rms_vertical_m: float | None
    end_horizontal_m: float
    end_vertical_m: float | None


def read_truth(path: Path) -> Array:
    """Rows of t, x, y and z from a CSV file or a TUM trajectory. z may be NaN."""
    table = Table(path, 3)
    named = [name.lower() for name in table.headings[-1]] if table.headings else []
    columns = [named.index(name) for name in "txyz"] if set("txyz") <= set(named) else [0, 1, 2, 3]
    if len(table.first_row) < len(columns):
        raise InputError(f"{path} must have the columns t, x, y and z, in seconds and metres; z may be nan")
    rows = np.concatenate([np.empty((0, 4)), *table.blocks(columns)])
    if table.damaged_lines:
        raise InputError(f"{path}, {table.first_damage}; write plain numbers, and nan for what is not known")
    rows = rows[np.isfinite(rows[:, :3]).all(axis=1)]
    if len(rows) < 2 or (np.diff(rows[:, 0]) < 0).any():
        raise InputError(f"{path} must have two or more rows of t, x, y and z, in order of time")
    return rows


def positions_at(track: Array, times_s: Array) -> Array:
    """From rows of t, x, y and z."""
    return np.column_stack([np.interp(times_s, track[:, 0], track[:, axis]) for axis in (1, 2, 3)])


def alignment(estimate: Array, truth: Array) -> complex:
    """The turn about z that best lays the estimate's first metres on the truth's, each from its own start."""
    ours, true = _ground(estimate - estimate[0]), _ground(truth - truth[0])
    walked_m, corner, count = 0.0, 0j, 0
    while count < len(true) and walked_m < ALIGNED_OVER_M:
        if abs(true[count] - corner) >= CHORD_M:
            walked_m, corner = walked_m + abs(true[count] - corner), true[count]
        count += 1
    return np.exp(1j * np.angle(np.vdot(ours[:count], true[:count])))


def score(estimate: Array, truth: Array) -> Score:
    """For positions at the same times. The estimate is turned about z, and never scaled, tilted or mirrored."""
    ours, true = estimate - estimate[0], truth - truth[0]
    across, up = np.abs(_ground(ours) * alignment(estimate, truth) - _ground(true)), np.abs(ours[:, 2] - true[:, 2])
    dense, has_height = len(truth) > 2, bool(np.isfinite(up).all())
    return Score(
        math.sqrt(np.mean(across**2)) if dense else None,
        math.sqrt(np.mean(up**2)) if dense and has_height else None,
        float(across[-1]),
        float(up[-1]) if has_height else None,
    )


def ellipse_hits(strides: list[Stride], truth: Array) -> tuple[list[bool], list[bool]]:
    """Whether the truth lies in the 95% ellipse: for each stride alone, and for the chain of strides from the start.

    A stride alone is turned as its four neighbours fit the truth, so that only its own error counts. The chain adds
    strides as independent, as fusion does, with each error of turn swinging all that follows.
    """
    landings_s = np.array([stride.end_ns for stride in strides]) / SECOND_NS
    if len(truth) > 5 * len(strides):  # motion capture
        kept = np.flatnonzero((landings_s > truth[0, 0]) & (landings_s + STANCE_S < truth[-1, 0]))
        true = np.vstack([truth[0, 1:], positions_at(truth, landings_s[kept] + STANCE_S)])
        done = np.concatenate([[np.searchsorted(landings_s, truth[0, 0])], kept + 1])
    else:  # footprints, or the two ends of a loop
        true, done = truth[:, 1:], np.searchsorted(landings_s, truth[:, 0] + 2 * STANCE_S)
    ours = np.array([np.zeros(3), *(stride.position for stride in strides)])[done]
    our_moves, true_moves = np.diff(_ground(ours)), np.diff(_ground(true))
    alone = []
    for move in np.flatnonzero(np.diff(done) == 1).tolist() if len(truth) > 2 else []:
        near = [other for other in range(max(move - 2, 0), min(move + 3, len(our_moves))) if other != move]
        turn = np.exp(1j * np.angle(np.vdot(true_moves[near], our_moves[near])))
        alone.append(_inside(our_moves[move] - true_moves[move] * turn, strides[done[move]].covariance))
    errors = _ground(ours - ours[0]) - _ground(true - true[0]) / alignment(ours, true)
    chain = _chained(strides[done[0] :])
    return alone, [_inside(error, chain[n]) for error, n in zip(errors, done - done[0], strict=True) if n]


def _chained(strides: list[Stride]) -> list[Array]:
    """The covariance of x, y, z and heading before the first stride and after each."""
    chain = [np.zeros((4, 4))]
    for stride in strides:
        swing = np.eye(4)
        swing[:2, 3] = -stride.displacement[1], stride.displacement[0]
        chain.append(swing @ chain[-1] @ swing.T + stride.covariance)
    return chain


def _inside(error: complex, covariance: Array) -> bool:
    vector = np.array([error.real, error.imag])
    return bool(vector @ np.linalg.solve(covariance[:2, :2], vector) <= ELLIPSE_95)


def _ground(positions: Array) -> np.ndarray:
    """x and y as complex numbers, which a product turns."""
    return positions[:, 0] + 1j * positions[:, 1]
