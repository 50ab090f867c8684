"""The training loop."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch.nn import functional as F
from tqdm.auto import trange

from labs._checks import whole_number
from labs.data.windows import get_batch
from labs.lm.gpt import GPT
from labs.lm.muon import Muon


@dataclass(frozen=True)
class TrainConfig:
    """How long and how fast to train."""

    steps: int = 1000
    batch_size: int = 24
    matrix_lr: float = 0.02  # Muon's learning rate, for the matrices in the blocks
    table_lr: float = 0.01  # Adam's, for everything else
    weight_decay: float = 0.05
    input_noise: float = 0.0  # the share of input tokens replaced at random, against memorising
    seed: int = 0

    def __post_init__(self) -> None:
        whole_number("steps", self.steps, 1)
        whole_number("batch_size", self.batch_size, 1)


def best_device() -> str:
    """An NVIDIA or Apple GPU where there is one, and otherwise the CPU."""
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def rate_factor(step: int, steps: int) -> float:
    """Warm up over 20 steps, hold, and fall to zero over the last 70% of training."""
    return min((step + 1) / 20, 1.0, (1 - step / steps) / 0.7)


def train(
    model: GPT,
    tokens: ArrayLike,
    config: TrainConfig,
    *,
    device: str | None = None,
    label: str | None = "Training",
    after_step: Callable[[int], None] = lambda step: None,
) -> list[float]:
    """Train `model` in place, and return each step's loss in nats. It ends up on the CPU.

    `label` names the progress bar; None hides it.
    """
    tokens = np.asanyarray(tokens)
    model.to(device or best_device()).train()
    matrices = [p for p in model.blocks.parameters() if p.ndim == 2]
    rest = [p for p in model.parameters() if all(p is not matrix for matrix in matrices)]
    optimizers = [
        Muon(matrices, config.matrix_lr, config.weight_decay),
        torch.optim.AdamW(rest, config.table_lr, (0.9, 0.99), weight_decay=config.weight_decay),
    ]
    generator = torch.Generator().manual_seed(config.seed)
    losses = []
    try:
        for step in (bar := trange(config.steps, desc=label, disable=label is None, unit="step")):
            x, y = get_batch(tokens, model.block_size, config.batch_size, generator)
            if config.input_noise:
                others, _ = get_batch(tokens, model.block_size, config.batch_size, generator)
                x = x.where(torch.rand(x.shape, generator=generator) >= config.input_noise, others)
            logits = model(x.to(model.device))
            loss = F.cross_entropy(logits.flatten(0, 1), y.to(model.device).flatten())
            model.zero_grad()
            loss.backward()
            for optimizer in optimizers:
                rate = optimizer.defaults["lr"] * rate_factor(step, config.steps)
                optimizer.param_groups[0]["lr"] = rate
                optimizer.step()
            losses.append(loss.item())
            bar.set_postfix(loss=f"{losses[-1]:.2f}", refresh=False)
            after_step(step + 1)
    finally:
        model.cpu().eval()
    return losses
