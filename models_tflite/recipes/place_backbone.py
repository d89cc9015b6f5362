"""Rebuild place_backbone.tflite: MobileNetV2 up to stride 16, in full int8. See place_backbone.md for how to run it."""

from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

from models_tflite.mobilenet import SOURCE, WEIGHTS, pretrained, to_int8

HEIGHT, WIDTH = 192, 256
INPUT_LIMIT = 3.0  # the runtime standardises each image and clips it here


def dead_leaves(random: np.random.Generator) -> NDArray[np.float32]:
    """Overlapping shaded shapes of all sizes, which have the edge statistics of photographs and need no licence."""
    rows, columns = np.mgrid[:HEIGHT, :WIDTH]
    image = np.zeros((HEIGHT, WIDTH, 3))
    for size in np.sort(4 * random.pareto(1.0, random.integers(60, 400)) + 2)[::-1]:
        turn = random.choice([0, random.uniform(0, np.pi)])
        x, y = columns - random.uniform(0, WIDTH), rows - random.uniform(0, HEIGHT)
        along, across = x * np.cos(turn) + y * np.sin(turn), y * np.cos(turn) - x * np.sin(turn)
        across = across * np.exp(random.normal())
        inside = (np.hypot(along, across) if random.random() < 0.3 else np.maximum(abs(along), abs(across))) < size
        image[inside] = random.normal() + random.normal(0, 0.35, 3) + random.normal(0, 0.2) * along[inside, None] / size
    blur = random.uniform(0.4, 1.2)
    image = gaussian_filter(image, (blur, blur, 0)) + random.normal(0, 0.02, image.shape)
    return np.clip((image - image.mean()) / image.std(), -INPUT_LIMIT, INPUT_LIMIT).astype(np.float32)[None]


def main() -> None:
    backbone, random = pretrained(Path(hf_hub_download(SOURCE, WEIGHTS))), np.random.default_rng(0)
    model = to_int8(backbone, [dead_leaves(random) for _ in range(48)], gives_image=True)
    (Path(__file__).resolve().parents[1] / "place_backbone.tflite").write_bytes(model)


if __name__ == "__main__":
    main()
