"""Rebuild models_tflite/objects.npz from generated rooms alone. See objects.md there for how to run it."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import trange

from device.objects.kinds import KINDS, SEATS
from device.objects.network import forward
from device.objects.votes import CENTRE, FRONT, HEIGHT, KIND, LONG_SIDE, NOTHING, QUALITY, SEAT, SIDES, SIZE, TAKEN
from workbench.objects.layers import Learning
from workbench.objects.lessons import Lesson, lessons

STEPS, WARM_STEPS, COOLING_SHARE = 5200, 60, 0.6
MUON_RATE, ADAM_RATE = 0.02, 0.008


def loss_of(said: Tensor, lesson: Lesson) -> Tensor:
    kinds, weights = torch.from_numpy(lesson.kinds), torch.from_numpy(lesson.weights)
    naming = (functional.cross_entropy(said[:, KIND], kinds, reduction="none") * weights).sum()
    owned = torch.nonzero(kinds != NOTHING)[:, 0]
    said, kinds, weights, wanted = said[owned], kinds[owned], weights[owned], torch.from_numpy(lesson.votes)[owned]
    error = said[:, : TAKEN + 1] - wanted

    def length(vectors: Tensor) -> Tensor:
        return (vectors.square().sum(dim=1) + 4e-4).sqrt()

    # The centre's error counts in the box's own lengths, as it does in an overlap.
    half_turn = torch.atan2(wanted[:, LONG_SIDE][:, 1], wanted[:, LONG_SIDE][:, 0]) / 2
    cos, sin, (x, y), stretch = half_turn.cos(), half_turn.sin(), error[:, CENTRE].T, length(wanted[:, LONG_SIDE]).exp()
    off = torch.stack([(cos * x + sin * y) / stretch, (cos * y - sin * x) * stretch], 1) / wanted[:, SIZE, None].exp()
    misfit = 1.5 * length(off) + error[:, SIZE].abs() + 0.7 * error[:, HEIGHT].abs() + length(error[:, LONG_SIDE])
    turning = 0.3 * error[:, SIDES].square().sum(dim=1) + 0.5 * error[:, FRONT].square().sum(dim=1)
    chance = functional.binary_cross_entropy_with_logits
    quality = chance(said[:, QUALITY], (0.1 - misfit.detach()).exp().clamp(max=1), reduction="none")
    seat = torch.isin(kinds, torch.tensor([KINDS.index(kind) for kind in SEATS]))
    seating = seat * (3 * error[:, SEAT].abs() + 1.2 * chance(said[:, TAKEN], wanted[:, TAKEN], reduction="none"))
    return (naming + (weights * (1.6 * misfit + turning + quality + seating)).sum()) / 1000


def trained(steps: int, report: Callable[[int, float, Learning], None] | None = None) -> Learning:
    torch.manual_seed(0)
    network, source = Learning(), lessons(seed=0)
    forward(network, next(source).levels)
    hidden = [weights for name, weights in network.weights.items() if not name.startswith("votes")]
    others = [*network.norms.parameters(), network.weights["votes"], network.weights["votes_bias"]]
    # Muon's evenly scaled steps learn much more from each room than Adam's, and rooms are what costs.
    optimisers = [
        torch.optim.Muon(hidden, MUON_RATE, weight_decay=0.03, momentum=0.9, ns_steps=4),
        torch.optim.AdamW(others, ADAM_RATE, weight_decay=0.0, fused=True),
    ]

    def pace(step: int) -> float:
        return min(1.0, (step + 1) / WARM_STEPS, (1 - step / steps) / COOLING_SHARE)

    schedules = [torch.optim.lr_scheduler.LambdaLR(optimiser, pace) for optimiser in optimisers]
    for step, lesson in zip(trange(steps, disable=None), source, strict=False):
        network.zero_grad()
        (loss := loss_of(forward(network, lesson.levels), lesson)).backward()
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
        if report:
            report(step, loss.item(), network)
    return network


if __name__ == "__main__":
    torch.set_num_threads(1)
    np.savez(Path(__file__).resolve().parents[2] / "models_tflite/objects.npz", **trained(STEPS).folded())
