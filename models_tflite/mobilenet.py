"""MobileNetV2 up to stride 16 in PyTorch, and a network's export to LiteRT in full int8. It needs the `train` extra."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import litert_torch
import numpy as np
import torch
from ai_edge_quantizer import quantizer, recipe
from numpy.typing import NDArray
from safetensors.torch import load_file
from torch import nn

SOURCE, WEIGHTS = "timm/mobilenetv2_100.ra_in1k", "model.safetensors"
STAGES = ((24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1))  # channels, blocks and the first block's stride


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


def pretrained(weights_file: Path) -> Backbone:
    backbone, weights = Backbone(), load_file(weights_file)
    backbone.load_state_dict({name: weights[name] for name in backbone.state_dict()})
    return backbone


def to_int8(network: nn.Module, images: Sequence[NDArray[np.float32]], gives_image: bool) -> bytes:
    """The images, each 1 x height x width x 3, set the activations' ranges."""
    network = litert_torch.to_channel_last_io(network, args=[0], outputs=[0] if gives_image else None).eval()
    with tempfile.TemporaryDirectory() as folder:
        litert_torch.convert(network, (torch.from_numpy(images[0]),)).export(f"{folder}/float.tflite")
        quantizing = quantizer.Quantizer(f"{folder}/float.tflite")
        quantizing.load_quantization_recipe(recipe.static_wi8_ai8())
        ranges = quantizing.calibrate({"serving_default": [{"args_0": image} for image in images]})
        return bytes(quantizing.quantize(ranges).quantized_model)
