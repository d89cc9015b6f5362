"""A run of skeletons as the action network sees it: free of place, heading, size and the handedness of the axes."""

import numpy as np
from numpy.typing import NDArray

from device.geometry import Array
from device.people.skeleton import ELBOWS, FEET, HANDS, HEAD, HIPS, KNEES, SHOULDERS

MOMENTS = 16
SPEED_SPAN_S = 0.2
TRUNK_M = 0.48  # every body is scaled to this, from the hips to the shoulders
LIMIT = 4.5
_EXTREMITIES = [HEAD, *HANDS, *FEET]


def features_of(t_s: Array, joints: Array, is_anchored: bool) -> NDArray[np.float32]:
    """A row for each of MOMENTS frames. `is_anchored` says that the axes are known not to move with a camera."""
    picked = np.rint(np.linspace(0, len(t_s) - 1, MOMENTS)).astype(int)
    hips, neck = _middle(joints, HIPS), _middle(joints, SHOULDERS)
    scale = TRUNK_M / max(float(np.median(_length(neck - hips))), 0.05)
    body, hips = _in_body_axes((joints - hips[:, None]) * scale), hips * scale
    neck = _middle(body, SHOULDERS)
    head = body[:, HEAD] - neck
    head_seen = np.isfinite(head[:, 0])
    head -= head[head_seen].sum(axis=0) / max(head_seen.sum(), 1)

    later = np.minimum(np.searchsorted(t_s, t_s[picked] + SPEED_SPAN_S), len(t_s) - 1)
    earlier = np.maximum(np.minimum(picked, later - 1), 0)
    gap_s = np.maximum(t_s[later] - t_s[earlier], SPEED_SPAN_S)[:, None]
    limb_speeds = _length((body[later] - body[earlier])[:, _EXTREMITIES]) / gap_s
    travel = (hips[later] - hips[earlier]) / gap_s
    span_s = max(float(t_s[-1] - t_s[0]), SPEED_SPAN_S)
    whole = [np.log(span_s / 2.5), np.log(len(t_s) / span_s / 6), is_anchored, _length(hips[-1] - hips[0]) / span_s]

    # How much the head stirs, beside how much the sensor shakes a width that cannot change.
    stirring = np.column_stack([head, body[:, SHOULDERS[0], 1:] - body[:, HIPS[1], 1:]])
    jitter = np.nan_to_num(np.abs(np.diff(stirring, axis=0))).sum(axis=0) / len(t_s)
    whole += [*np.log(jitter / 0.015 + 0.2)]

    body, hips, neck, head = body[picked], hips[picked], neck[picked], head[picked]
    rise, spread = hips[:, 2:] - hips[:, 2].mean(), hips[:, :2] - hips[:, :2].mean(axis=0)
    arms = body[:, ELBOWS + HANDS] - body[:, SHOULDERS * 2]
    from_head = body[:, HANDS] - body[:, [HEAD]]
    columns = [
        4 * neck,
        3 * arms.reshape(MOMENTS, -1),
        3 * from_head.reshape(MOMENTS, -1),
        2.5 * body[:, KNEES + FEET].reshape(MOMENTS, -1),
        2 * np.tanh(15 * head),
        4 * _length(from_head),
        4 * _length(arms[:, 2:]),
        3 * _length(body[:, [HANDS[0], FEET[0]]] - body[:, [HANDS[1], FEET[1]]]),
        3 * _length(body[:, FEET]),
        3 * (body[:, KNEES] * neck[:, None]).sum(axis=2) / _length(body[:, KNEES]).clip(0.05) / TRUNK_M
        + 2,  # the hips' bend
        6 * rise,
        6 * (rise + neck[:, 2:] - neck[:, 2].mean()),
        3 * _length(spread)[:, None],
        1.5 * _length(travel[:, :2])[:, None],
        2 * travel[:, 2:],
        1.5 * limb_speeds,
        np.isnan(body[:, _EXTREMITIES, 0]),
        np.linspace(-1, 1, MOMENTS)[:, None],
        np.tile(np.array(whole), (MOMENTS, 1)),
    ]
    features = np.concatenate(columns, axis=1, dtype=np.float32)
    return np.where(np.isnan(features), np.float32(0), features.clip(-LIMIT, LIMIT))


def _in_body_axes(joints: Array) -> Array:
    """Forward, left and up. Sensors mirror their axes, so forward is the side on which the limbs mostly lie."""
    left = (joints[:, SHOULDERS[0]] - joints[:, SHOULDERS[1]] + joints[:, HIPS[0]] - joints[:, HIPS[1]])[:, :2]
    x, y = (left / np.maximum(_length(left), 1e-6)[:, None]).T[:, :, None]
    forward = joints[..., 0] * y - joints[..., 1] * x
    if np.nansum(forward[:, [HEAD, *HANDS, *KNEES]]) < 0:
        forward = -forward
    return np.stack([forward, joints[..., 0] * x + joints[..., 1] * y, joints[..., 2]], axis=-1)


def _middle(joints: Array, pair: list[int]) -> Array:
    return (joints[:, pair[0]] + joints[:, pair[1]]) / 2


def _length(vectors: Array) -> Array:
    return np.sqrt(np.einsum("...i,...i", vectors, vectors))
