"""The network's layers in PyTorch, for training on a CPU: in bfloat16, each but the last with a batch norm."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from device.objects.lattice import Indices, Level

ROWS = 448  # every product has this many rows, as PyTorch compiles a kernel for each shape that it meets
HALF = torch.bfloat16


def _padded(rows: Tensor) -> Tensor:
    return nn.functional.pad(rows, (0, 0, 0, -len(rows) % ROWS))


def _gathered(features: Tensor, neighbours: Tensor | None) -> Any:
    """Each cell's features, or its neighbours' side by side, a block of rows at a time."""
    if neighbours is None:
        return _padded(features).split(ROWS)
    table = nn.functional.pad(features, (0, 0, 1, 0)).view(torch.int16).numpy()  # NumPy gathers faster
    blocks = _padded(neighbours).numpy().reshape(-1, ROWS * 27)
    return (torch.from_numpy(table.take(block, axis=0).reshape(ROWS, -1)).view(HALF) for block in blocks)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, features: Tensor, weights: Tensor, neighbours: Tensor | None) -> Tensor:
        weights = weights.to(HALF).contiguous()
        context.kept = features, weights, neighbours
        return torch.cat([block @ weights for block in _gathered(features, neighbours)])[: len(features)]

    @staticmethod
    def backward(context: Any, slope: Tensor) -> Any:
        features, weights, neighbours = context.kept
        if not context.needs_input_grad[0]:
            pairs = zip(_gathered(features, neighbours), _gathered(slope, None), strict=True)
            return None, sum((block.T @ slopes).float() for block, slopes in pairs), None
        # A cell is its neighbour's neighbour the opposite way, so one gathering of the slopes serves both products.
        ways, width = len(weights) // features.shape[1], features.shape[1]
        opposite = weights.view(ways, width, -1).flip(0).transpose(1, 2).reshape(-1, width)
        backwards, change = [], torch.zeros(width, len(opposite))
        for block, slopes in zip(_gathered(features, None), _gathered(slope, neighbours), strict=True):
            backwards.append(slopes @ opposite)
            change += block.T @ slopes
        change = change.view(width, ways, -1).transpose(0, 1).flip(0).reshape(weights.shape)
        return torch.cat(backwards)[: len(features)], change, None


class Learning(nn.Module):
    """Each layer is made when it is first used."""

    def __init__(self) -> None:
        super().__init__()
        self.weights, self.norms = nn.ParameterDict(), nn.ModuleDict()

    def dense(self, name: str, features: Any, width: int) -> Tensor:
        return self._layer(name, torch.as_tensor(features), None, width)

    def convolved(self, name: str, features: Any, neighbours: Indices, width: int) -> Tensor:
        return self._layer(name, torch.as_tensor(features), torch.from_numpy(neighbours), width)

    def positive(self, features: Tensor) -> Tensor:
        return features.relu()

    def packed(self, features: Tensor, level: Level) -> Tensor:
        children = features.new_zeros(8 * len(level.cells), features.shape[1])
        return children.index_put_((torch.from_numpy(level.slots).long(),), features).view(len(level.cells), -1)

    def folded(self) -> dict[str, Any]:
        """The weights as the device keeps them, with each norm multiplied in."""
        arrays = {"votes": self.weights["votes"].T, "votes_bias": self.weights["votes_bias"]}
        for name, norm in self.norms.items():
            state = norm.state_dict()
            gain = state["weight"] / (state["running_var"] + 1e-5).sqrt()
            arrays[name], arrays[f"{name}_bias"] = (
                self.weights[name].T * gain,
                state["bias"] - state["running_mean"] * gain,
            )
        return {name: values.detach().contiguous().numpy().astype(np.float16) for name, values in arrays.items()}

    def _layer(self, name: str, features: Tensor, neighbours: Tensor | None, width: int) -> Tensor:
        if name not in self.weights:
            inputs = features.shape[1] * (1 if neighbours is None else 27)
            self.weights[name] = nn.Parameter(torch.randn(width, inputs) * (0.01 if name == "votes" else inputs**-0.5))
            if name == "votes":
                self.weights["votes_bias"] = nn.Parameter(torch.zeros(width))
            else:
                self.norms[name] = norm = nn.BatchNorm1d(width, momentum=0.02)
                nn.init.constant_(norm.weight, 0.3 if name.endswith("_mix") else 1.0)
        product = _Product.apply(features.to(HALF), self.weights[name].T, neighbours)
        return product.float() + self.weights["votes_bias"] if name == "votes" else self.norms[name](product)
