"""The sparse convolutional network. Its wiring is written once: NumPy runs it here, and PyTorch trains it."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from device.objects.lattice import LAYERS, Indices, Level
from device.objects.votes import OUTPUTS

FINE, MIDDLE, COARSE, HEAD = 32, 64, 64, 128  # channels
ROWS_AT_ONCE = 128  # gathered neighbours then stay in the cache, and cost no memory to speak of

Features = NDArray[np.float32]


class Layers(Protocol):
    """Each works on a row of features for each cell."""

    def dense(self, name: str, features: Any, width: int) -> Any: ...

    def convolved(self, name: str, features: Any, neighbours: Indices, width: int) -> Any: ...

    def positive(self, features: Any) -> Any: ...

    def packed(self, features: Any, level: Level) -> Any:
        """Each cell's eight children, side by side."""


def forward(layers: Layers, levels: Sequence[Level]) -> Any:
    """A vote from each cell of the middle level."""
    fine, middle, coarse = levels

    def blocks(name: str, features: Any, level: Level, count: int) -> Any:
        width = features.shape[1]
        for n in range(count):
            mixed = layers.positive(layers.convolved(f"{name}{n}", features, level.neighbours, width))
            features = features + layers.dense(f"{name}{n}_mix", mixed, width)
        return features

    filled = np.zeros((len(fine.cells), 8), np.float32)
    filled.reshape(-1)[fine.slots] = 1
    heights = np.eye(LAYERS // 2, dtype=np.float32)[fine.cells[:, 2]]
    near = layers.convolved("shape", filled, fine.neighbours, FINE) + layers.dense("height", heights, FINE)
    near = blocks("middle", layers.dense("to_middle", layers.packed(layers.positive(near), middle), MIDDLE), middle, 2)
    wide = blocks("coarse", layers.dense("to_coarse", layers.packed(near, coarse), COARSE), coarse, 4)
    near = near + layers.dense("from_coarse", wide, 8 * MIDDLE).reshape(-1, MIDDLE)[coarse.slots]
    head = layers.positive(layers.dense("head", blocks("joined", near, middle, 1), HEAD))
    return layers.dense("votes", layers.positive(layers.dense("head2", head, HEAD)), OUTPUTS)


class Trained:
    """The weights stay in float16, and each is widened while it is used."""

    def __init__(self, weights: dict[str, NDArray[np.float16]]) -> None:
        self._weights = weights

    def dense(self, name: str, features: Features, width: int) -> Features:
        return features @ self._weights[name].astype(np.float32) + self._bias(name)

    def convolved(self, name: str, features: Features, neighbours: Indices, width: int) -> Features:
        padded, weights = np.pad(features, ((1, 0), (0, 0))), self._weights[name].astype(np.float32)
        result = np.empty((len(features), width), np.float32)
        for start in range(0, len(features), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            np.matmul(padded.take(neighbours[rows], axis=0).reshape(-1, len(weights)), weights, out=result[rows])
        return np.add(result, self._bias(name), out=result)

    def positive(self, features: Features) -> Features:
        return np.maximum(features, 0)

    def packed(self, features: Features, level: Level) -> Features:
        children = np.zeros((8 * len(level.cells), features.shape[1]), np.float32)
        children[level.slots] = features
        return children.reshape(len(level.cells), -1)

    def _bias(self, name: str) -> Features:
        return self._weights[f"{name}_bias"].astype(np.float32)


@cache
def shipped() -> Trained:
    with (files("models_tflite") / "objects.npz").open("rb") as file, np.load(file) as weights:
        return Trained(dict(weights))
