"""Rebuild models_tflite/actions.npz from generated people alone. See actions.md there for how to run it."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from device.people.features import features_of
from device.people.skeleton import ACTIONS
from workbench.people.observer import record

EXAMPLES, EPOCHS, BATCH, WIDTH = 70_000, 10, 256, 64
# Against 1 for the rest: what is common, or easily taken for a gesture, is shown more often.
SHARES = {
    "standing": 2.5,
    "walking": 3.0,
    "other": 3.0,
    "waving": 2.0,
    "bending": 1.5,
    "nodding": 0.6,
    "shaking_head": 0.6,
}


class Network(nn.Module):
    def __init__(self, features: int) -> None:
        super().__init__()
        self.moment = nn.Linear(features, WIDTH)
        self.near, self.far = nn.Linear(3 * WIDTH, WIDTH), nn.Linear(3 * WIDTH, WIDTH)
        self.whole, self.action = nn.Linear(2 * WIDTH, 2 * WIDTH), nn.Linear(2 * WIDTH, len(ACTIONS))

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        moments = self.moment(features).relu()
        for layer, gap in ((self.near, 1), (self.far, 3)):
            moments = moments + layer(torch.cat([moments.roll(gap, 1), moments, moments.roll(-gap, 1)], 2)).relu()
        return self.action(self.whole(torch.cat([moments.mean(1), moments.max(1).values], 1)).relu())


def examples(count: int, seed: int) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    rng, shares = np.random.default_rng(seed), np.array([SHARES.get(action, 1.0) for action in ACTIONS])
    labels = rng.choice(len(ACTIONS), count, p=shares / shares.sum())
    return np.stack([features_of(*record(ACTIONS[label], rng)) for label in labels]), labels


def trained(features: NDArray[np.float32], labels: NDArray[np.int64]) -> Network:
    torch.manual_seed(0)
    network, inputs, answers = Network(features.shape[2]), torch.from_numpy(features), torch.from_numpy(labels)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, EPOCHS * -(-len(labels) // BATCH))
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(labels)).split(BATCH):
            # Hiding a few features keeps it from leaning on any one, which real sensors may report differently.
            kept = torch.rand(len(batch), 1, features.shape[2]) > 0.03
            loss = nn.functional.cross_entropy(network(inputs[batch] * kept), answers[batch], label_smoothing=0.02)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
    return network


def save(network: Network) -> None:
    weights = {name: values.numpy().astype(np.float16) for name, values in network.state_dict().items()}
    np.savez(Path(__file__).resolve().parents[2] / "models_tflite/actions.npz", **weights)


if __name__ == "__main__":
    torch.set_num_threads(1)
    save(trained(*examples(EXAMPLES, seed=0)))
