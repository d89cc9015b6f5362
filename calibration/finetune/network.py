"""The pose network, and its loss."""

import torch
from torch import nn

from device.locate.tuned import LOGITS_A_UNIT, METRES_A_UNIT, OUTPUTS
from models_tflite.mobilenet import STAGES

CHANNELS, HIDDEN = 256, 256
QUARTER = (3, 4)  # of the backbone's 6 x 8 output


def pose_network(backbone: nn.Module, anchors: int) -> nn.Sequential:
    """It halves the image, which makes training four times cheaper. Pooling by quarters keeps what tells the turn."""
    head = nn.Sequential(
        *(nn.Conv2d(STAGES[-1][0], CHANNELS, 1, bias=False), nn.BatchNorm2d(CHANNELS), nn.ReLU6()),
        *(nn.AvgPool2d(QUARTER), nn.Flatten(), nn.Dropout(0.1)),
        *(nn.Linear(4 * CHANNELS, HIDDEN), nn.ReLU(), last := nn.Linear(HIDDEN, anchors * OUTPUTS)),
    )
    nn.init.zeros_(last.weight)  # so that it starts at the anchors themselves
    nn.init.zeros_(last.bias)
    return nn.Sequential(nn.AvgPool2d(2), backbone, head)


class PoseLoss(nn.Module):
    """Metres and radians are each weighed by a learnt scale of their error, as Kendall and Cipolla do."""

    def __init__(self) -> None:
        super().__init__()
        self.log_scales = nn.Parameter(torch.zeros(2))

    def forward(self, output: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
        output, shares = output.view_as(wanted), wanted[..., 0]
        misses = (output - wanted)[..., 1:].unflatten(-1, (2, 3)).norm(dim=-1) * torch.tensor([METRES_A_UNIT, 1.0])
        errors = (shares[..., None] * misses).sum(dim=1).mean(dim=0)
        place = nn.functional.cross_entropy(LOGITS_A_UNIT * output[..., 0], shares)
        return place + (errors * torch.exp(-self.log_scales) + self.log_scales).sum()
