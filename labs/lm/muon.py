"""Muon (Keller Jordan and others, 2024): momentum, with every direction of a matrix moving alike.

`torch.optim.Muon` works in bfloat16, which most laptop processors only emulate, slowly.
This one stays in float32.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.9
POLYNOMIAL = (3.4445, -4.7750, 2.0315)  # the published Newton-Schulz coefficients


def equalized(matrix: Tensor) -> Tensor:
    """`matrix` with all its singular values pushed close to 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return equalized(matrix.T).T
    a, b, c = POLYNOMIAL
    x = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class Muon(torch.optim.Optimizer):
    """For the weight matrices inside the blocks. Tables and vectors do better with Adam."""

    def __init__(self, matrices: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in group["params"]:
                average = self.state[weight].setdefault("average", torch.zeros_like(weight))
                average.lerp_(weight.grad, 1 - MOMENTUM)
                direction = equalized(weight.grad.lerp(average, MOMENTUM))
                scale = max(1, weight.shape[0] / weight.shape[1]) ** 0.5
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.add_(direction, alpha=-group["lr"] * scale)
