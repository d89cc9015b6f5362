"""Training every layer of the pose network, and exporting it."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from tqdm import tqdm

from calibration.finetune.examples import Example, choose_anchors, varied, wanted_output
from calibration.finetune.network import PoseLoss, pose_network
from device.download import download
from device.geometry import Array
from device.locate.backbone import standard_levels
from device.locate.tuned import Tuned
from models_tflite.mobilenet import SOURCE, WEIGHTS, pretrained, to_int8

WEIGHTS_FOLDER = ".local/share/handrail/mobilenet"
BATCH, RANGE_IMAGES = 16, 48
BACKBONE_RATE, HEAD_RATE, SCALES_RATE = 5e-4, 1e-3, 2e-2


def fine_tune(examples: Sequence[Example], epochs: int) -> tuple[Tuned, float, float]:
    """The int8 network, and the learnt scales of its errors in metres and radians."""
    if not (weights := Path.home() / WEIGHTS_FOLDER / WEIGHTS).exists():
        download("MobileNetV2", SOURCE, [WEIGHTS], weights.parent)
    anchors = choose_anchors(examples)
    network, loss = fit(pretrained(weights), anchors, examples, epochs)
    scale_m, scale_rad = loss.log_scales.exp().tolist()
    return Tuned(export(network, examples), anchors), scale_m, scale_rad


def fit(backbone: nn.Module, anchors: Array, examples: Sequence[Example], epochs: int) -> tuple[nn.Module, PoseLoss]:
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    network, loss = pose_network(backbone, len(anchors)).train(), PoseLoss()
    order = np.concatenate([random.permutation(len(examples)) for _ in range(epochs)])
    batches = order[: len(order) // BATCH * BATCH].reshape(-1, BATCH)
    optimiser = torch.optim.AdamW([{"params": part.parameters()} for part in (backbone, network[-1], loss)])
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, [BACKBONE_RATE, HEAD_RATE, SCALES_RATE], len(batches))
    for batch in tqdm(batches, "Training", unit="batch", disable=None, leave=False):
        images, poses = zip(*(varied(examples[index], random) for index in batch), strict=True)
        inputs = torch.from_numpy(np.stack([network_input(image) for image in images])).permute(0, 3, 1, 2)
        wanted = torch.from_numpy(np.stack([wanted_output(anchors, pose) for pose in poses]))
        optimiser.zero_grad()
        loss(network(inputs), wanted).backward()
        optimiser.step()
        schedule.step()
    return network.eval(), loss


def export(network: nn.Module, examples: Sequence[Example]) -> bytes:
    random = np.random.default_rng(0)
    chosen = np.linspace(0, len(examples) - 1, RANGE_IMAGES).astype(int)
    images = [network_input(varied(examples[index], random)[0])[None] for index in chosen]
    return to_int8(network, images, gives_image=False)


def network_input(upright: NDArray[np.uint8]) -> NDArray[np.float32]:
    """What the device gives the network, before it is rounded."""
    image = np.asarray(cv2.cvtColor(upright, cv2.COLOR_BGR2RGB), np.uint8)
    return np.asarray(cv2.LUT(image, standard_levels(image).astype(np.float32)[None]), np.float32)
