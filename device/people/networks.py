"""MediaPipe's two pose networks: one finds bodies in a part of a picture, the other the landmarks of one body."""

from typing import NamedTuple

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray
from scipy.special import expit

from device.geometry import Array
from models_tflite.runtime import open_model

FINDER_PX, JOINTS_PX = 224, 256
MARGIN = 1.25  # round a body, as the landmark network was trained
LEAST_SCORE, MOST_FOUND = 0.6, 8
LEANING_RAD, LEAST_LEANING_SCORE = 0.45, 0.85  # the feet of a table pass for someone who lies askew
LANDMARKS = 33  # of the body; the next two give its region


class Region(NamedTuple):
    """A square of a picture, by two pixels as complex numbers. Round a body, the middle is between the hips."""

    middle: complex
    top: complex  # the middle of its upper edge

    @property
    def up(self) -> complex:
        return self.top - self.middle

    @property
    def radius(self) -> float:
        return abs(self.up)

    @property
    def head(self) -> complex:
        return self.middle + 0.58 * self.up

    def pixels(self, points: Array) -> NDArray[np.complex128]:
        """In the picture, of points that run from 0 to 1 across and down the square."""
        return self.middle + (points[..., 0] + 1j * points[..., 1] - (0.5 + 0.5j)) * 2j * self.up


class Landmarks(NamedTuple):
    presence: float
    pixels: NDArray[np.complex128]
    metres: Array  # from the hips, on the picture's axes, for a body of usual size
    visibility: Array
    region: Region  # where to have looked


class Networks:
    def __init__(self) -> None:
        self._finder, self._joints = open_model("person_finder"), open_model("person_joints")
        grids = [(np.indices((cells, cells))[::-1].reshape(2, -1).T + 0.5) / cells for cells in (28, 14, 7)]
        self._anchors = np.vstack([np.repeat(grid, each, axis=0) for grid, each in zip(grids, (2, 2, 6), strict=True)])

    def bodies(self, picture: NDArray[np.uint8], within: Region) -> list[Region]:
        """The likeliest first."""
        boxes, logits = _run(self._finder, _cut(picture, within, FINDER_PX) * np.float32(2 / 255) - 1)
        scores = expit(logits[:, 0].astype(float))
        left = np.flatnonzero(scores > LEAST_SCORE)
        offsets, anchors, scores = boxes[left] / FINDER_PX, self._anchors[left], scores[left]
        heads, hips, tops = (within.pixels(offsets[:, at : at + 2] + anchors) for at in (0, 4, 6))
        head_sizes, found = offsets[:, 2] * 2 * within.radius, list[Region]()
        while scores.any() and len(found) < MOST_FOUND:
            best = scores.argmax()
            weights = scores * (np.abs(heads - heads[best]) <= abs(head_sizes[best]) / 2)
            body = _round(np.average(hips, weights=weights), np.average(tops, weights=weights))
            if scores[best] > LEAST_LEANING_SCORE or abs(np.angle(body.up / within.up)) < LEANING_RAD:
                found.append(body)
            scores = scores - weights
        return found

    def landmarks(self, picture: NDArray[np.uint8], region: Region) -> Landmarks:
        points, presence, metres = _run(self._joints, _cut(picture, region, JOINTS_PX) * np.float32(1 / 255))
        points, metres = points.reshape(-1, 5).astype(float), metres.reshape(-1, 3)[:LANDMARKS]
        pixels = region.pixels(points / JOINTS_PX)
        flat = (metres[:, 0] + 1j * metres[:, 1]) * 1j * region.up / region.radius
        return Landmarks(
            float(presence[0]),
            pixels[:LANDMARKS],
            np.column_stack([flat.real, flat.imag, metres[:, 2]]).astype(float),
            expit(points[:LANDMARKS, 3]),
            _round(pixels[LANDMARKS], pixels[LANDMARKS + 1]),
        )


def _round(hips: complex, above_head: complex) -> Region:
    return Region(complex(hips), complex(hips + MARGIN * (above_head - hips)))


def _cut(picture: NDArray[np.uint8], region: Region, size: int) -> NDArray[np.float32]:
    while region.radius > size:  # or it would alias
        picture, region = np.asarray(cv2.pyrDown(picture)), Region(region.middle / 2, region.top / 2)
    corner, step = region.pixels(np.zeros(2)), 2j * region.up / size
    picture_from_square = np.array([[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]])
    square = cv2.warpAffine(picture, picture_from_square, (size, size), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    return cv2.cvtColor(square, cv2.COLOR_BGR2RGB).astype(np.float32)


def _run(network: Interpreter, square: NDArray) -> list[NDArray[np.float32]]:
    network.set_tensor(network.get_input_details()[0]["index"], square[None])
    network.invoke()
    return [network.get_tensor(output["index"])[0] for output in network.get_output_details()]
