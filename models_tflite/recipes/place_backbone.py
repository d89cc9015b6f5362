"""Rebuild place_backbone.tflite: MobileNetV2 up to stride 16, in full int8. See place_backbone.md for how to run it."""

import tempfile
from pathlib import Path

import litert_torch
import numpy as np
import torch
from ai_edge_quantizer import quantizer, recipe
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.torch import load_file
from scipy.ndimage import gaussian_filter
from torch import nn

SOURCE = "timm/mobilenetv2_100.ra_in1k"
HEIGHT, WIDTH = 192, 256
STAGES = ((24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1))  # channels, blocks and the first block's stride
INPUT_LIMIT = 3.0  # the runtime standardises each image and clips it here


def convolution(inputs: int, outputs: int, size: int = 1, stride: int = 1) -> nn.Conv2d:
    depthwise = size > 1 and inputs == outputs
    return nn.Conv2d(inputs, outputs, size, stride, size // 2, groups=inputs if depthwise else 1, bias=False)


class FirstBlock(nn.Sequential):
    """Here and below, the layers have timm's names, so that its weights load as they are."""

    def __init__(self) -> None:
        super().__init__()
        self.conv_dw, self.bn1, self.act1 = convolution(32, 32, 3), nn.BatchNorm2d(32), nn.ReLU6()
        self.conv_pw, self.bn2 = convolution(32, 16), nn.BatchNorm2d(16)


class InvertedResidual(nn.Sequential):
    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        wide = 6 * inputs
        self.conv_pw, self.bn1, self.act1 = convolution(inputs, wide), nn.BatchNorm2d(wide), nn.ReLU6()
        self.conv_dw, self.bn2, self.act2 = convolution(wide, wide, 3, stride), nn.BatchNorm2d(wide), nn.ReLU6()
        self.conv_pwl, self.bn3 = convolution(wide, outputs), nn.BatchNorm2d(outputs)
        self.has_skip = inputs == outputs

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return features + super().forward(features) if self.has_skip else super().forward(features)


class Backbone(nn.Sequential):
    def __init__(self) -> None:
        super().__init__()
        self.conv_stem, self.bn1, self.act1 = convolution(3, 32, 3, 2), nn.BatchNorm2d(32), nn.ReLU6()
        self.blocks = nn.Sequential(nn.Sequential(FirstBlock()))
        inputs = 16
        for outputs, count, stride in STAGES:
            later = [InvertedResidual(outputs, outputs, 1) for _ in range(count - 1)]
            self.blocks.append(nn.Sequential(InvertedResidual(inputs, outputs, stride), *later))
            inputs = outputs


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
    backbone, weights = Backbone(), load_file(hf_hub_download(SOURCE, "model.safetensors"))
    backbone.load_state_dict({name: weights[name] for name in backbone.state_dict()})
    network = litert_torch.to_channel_last_io(backbone, args=[0], outputs=[0]).eval()
    random = np.random.default_rng(0)
    images = [dead_leaves(random) for _ in range(48)]
    with tempfile.TemporaryDirectory() as folder:
        litert_torch.convert(network, (torch.from_numpy(images[0]),)).export(f"{folder}/float.tflite")
        quantizing = quantizer.Quantizer(f"{folder}/float.tflite")
        quantizing.load_quantization_recipe(recipe.static_wi8_ai8())
        ranges = quantizing.calibrate({"serving_default": [{"args_0": image} for image in images]})
        target = Path(__file__).resolve().parents[1] / "place_backbone.tflite"
        quantizing.quantize(ranges).export_model(str(target), overwrite=True)


if __name__ == "__main__":
    main()
