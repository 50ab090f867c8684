"""Writing text one token at a time: by sampling, or by searching for the likeliest."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch

from labs._checks import whole_number
from labs.lm.evaluation import evaluating
from labs.lm.gpt import GPT, Cache
from labs.lm.sampling import sample_next


def _prompt(ids: Sequence[int]) -> list[int]:
    if isinstance(ids, str) or not len(ids):
        raise ValueError("The prompt must be one or more ids: tokenizer.encode('ROMEO:').")
    return [int(i) for i in ids]


def generate(
    model: GPT,
    prompt: Sequence[int],
    num_tokens: int,
    *,
    seed: int | None = None,
    **settings: Any,
) -> list[int]:
    """The `num_tokens` ids that follow `prompt`. `settings` go to `sample_next`: temperature=0.8.

    The model reads each token once and remembers it. When its context is full, it starts again
    from the last three quarters.
    """
    ids = _prompt(prompt)
    generator = None if seed is None else torch.Generator().manual_seed(seed)
    cache: Cache = {}
    unread, in_context = ids[-model.block_size :], 0
    with evaluating(model):
        for _ in range(whole_number("num_tokens", num_tokens)):
            if in_context == model.block_size:
                cache, unread, in_context = {}, ids[-max(1, model.block_size * 3 // 4) :], 0
            logits = model(torch.tensor([unread], device=model.device), cache)[0, -1]
            in_context += len(unread)
            unread = [int(sample_next(logits.cpu(), generator=generator, **settings))]
            ids += unread
    return ids[len(prompt) :]


class Beam(NamedTuple):
    """A continuation, without its prompt. `score` is `log_prob` after the length penalty."""

    ids: list[int]
    log_prob: float
    score: float


def beam_search(
    model: GPT,
    prompt: Sequence[int],
    num_tokens: int,
    beam_width: int = 4,
    *,
    stop_id: int | None = None,
    length_penalty: float = 0.0,
) -> list[Beam]:
    """The best continuations found, best first, keeping `beam_width` of them at each step.

    One that reaches `stop_id` is finished. They are ranked by log_prob / length ** length_penalty,
    where the length counts only new tokens.
    """
    start = _prompt(prompt)
    whole_number("beam_width", beam_width, 1)
    beams = [Beam([], 0.0, 0.0)]
    with evaluating(model):
        for length in range(1, whole_number("num_tokens", num_tokens) + 1):
            candidates = [beam for beam in beams if beam.ids[-1:] == [stop_id]]
            if not (growing := [beam for beam in beams if beam not in candidates]):
                break
            contexts = [(start + beam.ids)[-model.block_size :] for beam in growing]
            log_probs = model(torch.tensor(contexts, device=model.device))[:, -1].log_softmax(-1)
            for beam, row in zip(growing, log_probs, strict=True):
                best = row.topk(min(beam_width, len(row)))
                for gain, token in zip(best.values.tolist(), best.indices.tolist(), strict=True):
                    total = beam.log_prob + gain
                    candidates.append(
                        Beam([*beam.ids, token], total, total / length**length_penalty)
                    )
            beams = sorted(candidates, key=lambda beam: -beam.score)[:beam_width]
    return beams


def find_loop(items: Sequence[object]) -> tuple[int, int] | None:
    """The start and period of the longest stretch that is one part written twice or more in a row.

    >>> find_loop("xyabababz")
    (2, 2)
    """
    loop, longest = None, 0
    for period in range(1, len(items) // 2 + 1):
        run = 0
        for i in range(period, len(items)):
            run = run + 1 if items[i] == items[i - period] else 0
            if run >= period and run + period > longest:
                loop, longest = (i + 1 - run - period, period), run + period
    return loop
