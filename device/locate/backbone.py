"""The shipped int8 MobileNetV2, run through LiteRT."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from models_tflite.runtime import open_model

INPUT_LIMIT = 3.0  # standard deviations


def standard_levels(image: NDArray[np.uint8]) -> NDArray[np.float64]:
    """The input for each level of each channel. An image sets its own, so exposure and the lamps' colour drop out."""
    sample = image[::4, ::4].reshape(-1, 3).astype(np.float32)
    grey_world = (sample.mean() + 1) / (sample.mean(axis=0) + 1)
    sample *= grey_world
    standard = (np.arange(256)[:, None] * grey_world - sample.mean()) / (sample.std() + 4)
    return standard.clip(-INPUT_LIMIT, INPUT_LIMIT)


class Backbone:
    def __init__(self, model: str | bytes = "place_backbone") -> None:
        """A site's fine-tuned network takes the same input, and its `features` are its poses."""
        self._network = open_model(model)
        (self._input,), (self._output,) = self._network.get_input_details(), self._network.get_output_details()

    def features(self, pixels: NDArray[np.uint8], roll_rad: float = 0.0) -> NDArray[np.float32]:
        """Rows x columns x 96 features of a blue, green and red image, turned upright."""
        image = self.upright(pixels, roll_rad)[..., ::-1]
        scale, zero = self._input["quantization"]
        table = np.clip(np.rint(standard_levels(image) / scale + zero), -128, 127).astype(np.int8)
        self._network.set_tensor(self._input["index"], cv2.LUT(np.ascontiguousarray(image), table[None])[None])
        self._network.invoke()
        scale, zero = self._output["quantization"]
        return (self._network.get_tensor(self._output["index"])[0].astype(np.float32) - zero) * np.float32(scale)

    def upright(self, pixels: NDArray[np.uint8], roll_rad: float) -> NDArray[np.uint8]:
        """The image at the network's size."""
        height, width = self._input["shape"][1:3]
        image: cv2.typing.MatLike = pixels
        while image.shape[0] * image.shape[1] > 3 * height * width:
            image = cv2.pyrDown(image)
        rows, columns = image.shape[:2]
        centre = ((columns - 1) / 2, (rows - 1) / 2)
        turn = cv2.getRotationMatrix2D(centre, math.degrees(roll_rad), math.sqrt(height * width / (rows * columns)))
        turn[:, 2] += ((width - columns) / 2, (height - rows) / 2)
        return np.asarray(cv2.warpAffine(image, turn, (width, height), borderMode=cv2.BORDER_REFLECT), np.uint8)
