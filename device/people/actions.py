"""What someone is doing, from a run of their skeletons: a small network over time, run in NumPy."""

from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from device.geometry import Array
from device.people.features import features_of
from device.people.skeleton import ACTIONS, Action

LONGEST_S = 12.0  # a longer run is judged in parts


def likeliest_action(t_s: Array, joints: Array, is_anchored: bool) -> tuple[Action, float]:
    """And its probability. Times rise, and every skeleton has its trunk."""
    parts = np.array_split(np.arange(len(t_s)), min(int((t_s[-1] - t_s[0]) // LONGEST_S) + 1, len(t_s)))
    chances = np.mean([_chances(features_of(t_s[part], joints[part], is_anchored)) for part in parts], axis=0)
    return ACTIONS[chances.argmax()], float(chances.max())


def _chances(features: NDArray[np.float32]) -> NDArray[np.float32]:
    """The same sums as `Network` in workbench/people/training.py."""
    moments = np.maximum(_layer("moment", features), 0)
    for name, gap in (("near", 1), ("far", 3)):
        around = np.hstack([np.roll(moments, gap, axis=0), moments, np.roll(moments, -gap, axis=0)])
        moments = moments + np.maximum(_layer(name, around), 0)
    whole = np.maximum(_layer("whole", np.concatenate([moments.mean(axis=0), moments.max(axis=0)])), 0)
    scores = _layer("action", whole)
    odds = np.exp(scores - scores.max())
    return odds / odds.sum()


def _layer(name: str, values: NDArray[np.float32]) -> NDArray[np.float32]:
    return values @ _weights()[f"{name}.weight"].T + _weights()[f"{name}.bias"]


@cache
def _weights() -> dict[str, NDArray[np.float32]]:
    with (files("models_tflite") / "actions.npz").open("rb") as file:
        return {name: values.astype(np.float32) for name, values in np.load(file).items()}
