"""Scoring a model on a text: every token once, except the first, which nothing precedes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from labs.lm.bits import Score
from labs.lm.gpt import GPT
from labs.tokenizers import Tokenizer

BATCH_TOKENS = 2048


@contextmanager
def evaluating(model: nn.Module) -> Iterator[None]:
    """No dropout and no gradients, for the length of the block."""
    was_training = model.training
    model.eval()
    try:
        with torch.no_grad():
            yield
    finally:
        model.train(was_training)


def token_losses(model: GPT, ids: Sequence[int], overlap: float = 0.5) -> Tensor:
    """The surprise, in nats, at each of `ids[1:]`.

    The first `overlap` of each window is context only, having been scored by the window before.
    """
    if len(ids) < 2:
        raise ValueError("Scoring needs at least two tokens: one to read, and one to predict.")
    if not 0 <= overlap < 1:
        raise ValueError(f"overlap must be at least 0 and below 1, not {overlap}.")
    size = min(model.block_size, len(ids) - 1)
    last = len(ids) - 1 - size
    starts = torch.tensor([*range(0, last, size - int(size * overlap)), last])
    tokens = torch.as_tensor(ids, dtype=torch.long)
    losses = []
    with evaluating(model):
        for some in starts.split(max(1, BATCH_TOKENS // size)):
            rows = tokens[some[:, None] + torch.arange(size + 1)].to(model.device)
            logits = model(rows[:, :-1]).flatten(0, 1)
            losses.append(F.cross_entropy(logits, rows[:, 1:].flatten(), reduction="none").cpu())
    unscored = starts.diff(prepend=torch.tensor([-size]))
    return torch.cat(losses).view(-1, size)[torch.arange(size) >= size - unscored[:, None]]


def evaluate(model: GPT, tokenizer: Tokenizer, text: str, overlap: float = 0.5) -> Score:
    """The model's score on `text`, over exactly the characters that its scored tokens cover."""
    ids = tokenizer.encode(text)
    losses = token_losses(model, ids, overlap)
    covered = tokenizer.decode_bytes(ids[1:])
    # A character that the first token only began still has to be finished, so it counts.
    unscored_chars = len(tokenizer.token_bytes(ids[0]).decode(errors="ignore"))
    num_chars = len(tokenizer.decode(ids)) - unscored_chars
    return Score(losses.double().mean().item(), len(losses), num_chars, len(covered))
