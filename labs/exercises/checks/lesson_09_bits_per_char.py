"""Checks for lesson 09."""

import math
from collections import Counter
from itertools import pairwise

import torch
from torch import Tensor
from torch.nn import functional as F

from labs.exercises.exercise import Exercise, Mistake, Prediction
from labs.lm.bits import bits_per_char
from labs.lm.ngram import NGram


def cross_entropy(logits: Tensor, targets: Tensor) -> float:
    return F.cross_entropy(logits, targets).item()


def bigram_bits(train_ids: list[int], val_ids: list[int], vocab_size: int) -> float:
    return NGram(train_ids, 2, vocab_size).bits_per_token(val_ids)


def _mean_loss(log_probs: Tensor, targets: Tensor) -> float:
    return F.nll_loss(log_probs, targets).item()


def _bigram_with(starts: list[int], extra: int, train_ids: list[int], val_ids: list[int]) -> float:
    """The bigram model with another denominator."""
    pairs = Counter(pairwise(train_ids))
    bits = [-math.log2((pairs[a, b] + 1) / (starts.count(a) + extra)) for a, b in pairwise(val_ids)]
    return sum(bits) / len(bits)


def _unsmoothed(train_ids: list[int], val_ids: list[int]) -> float:
    pairs, starts = Counter(pairwise(train_ids)), Counter(train_ids[:-1])
    return -sum(math.log2(pairs[a, b] / starts[a]) for a, b in pairwise(val_ids)) / len(val_ids[1:])


EXERCISES = [
    Exercise(
        "cross_entropy",
        cross_entropy,
        [
            (torch.tensor(logits), torch.tensor(targets))
            for logits, targets in [
                ([[0.0, 0.0]], [0]),
                ([[2.0, 0.0, 1.0], [0.0, 3.0, 1.0]], [0, 2]),
                ([[1000.0, 995.0]], [1]),
                ([[1000.0, 0.0]], [1]),
            ]
        ],
        [
            Mistake(
                "The sign is wrong. Surprise is minus the log-probability.",
                lambda *case: -cross_entropy(*case),
            ),
            Mistake(
                "You added the surprises up. Take their mean.",
                lambda logits, targets: cross_entropy(logits, targets) * len(targets),
            ),
            Mistake(
                "This is in bits. The loss is in nats, with the natural logarithm.",
                lambda *case: cross_entropy(*case) / math.log(2),
            ),
            Mistake(
                "`[:, targets]` takes every target from every row. Pair them up: "
                "`[torch.arange(len(targets)), targets]`.",
                lambda logits, targets: -logits.log_softmax(-1)[:, targets].mean().item(),
            ),
            Mistake(
                "The softmax runs down the columns. It belongs within each row: `dim=-1`.",
                lambda logits, targets: _mean_loss(logits.log_softmax(0), targets),
            ),
            Mistake(
                "`exp` overflows on large logits. Use `log_softmax`, or subtract each row's "
                "maximum first.",
                lambda logits, targets: _mean_loss(
                    (logits.exp() / logits.exp().sum(-1, keepdim=True)).log(), targets
                ),
            ),
            Mistake(
                "A tiny probability was rounded to 0 before its logarithm. Use `log_softmax`.",
                lambda logits, targets: _mean_loss(logits.softmax(-1).log(), targets),
            ),
        ],
    ),
    Exercise(
        "bigram_bits",
        bigram_bits,
        [
            ([0, 1], [0, 1], 2),
            ([0, 1, 0, 1, 1], [0, 1, 1, 0], 2),
            ([0, 0, 1, 2, 0], [2, 1, 0, 0, 3, 0], 5),
        ],
        [
            Mistake(
                "This is in nats. Use `math.log2`.", lambda *case: bigram_bits(*case) * math.log(2)
            ),
            Mistake(
                "You divided by the number of ids. There is one pair fewer than that.",
                lambda train, val, size: bigram_bits(train, val, size) * (len(val) - 1) / len(val),
            ),
            Mistake(
                "The last training id starts no pair, so it must not count in the denominator.",
                lambda train, val, size: _bigram_with(train, size, train, val),
            ),
            Mistake(
                "There is no smoothing yet, so an unseen pair has no chance at all. Add 1 to "
                "each count, and `vocab_size` to the denominator.",
                lambda train, val, size: _unsmoothed(train, val),
            ),
            Mistake(
                "One was added for each of the possible next tokens, so the denominator grows by "
                "`vocab_size`.",
                lambda train, val, size: _bigram_with(train[:-1], 1, train, val),
            ),
            Mistake(
                "You added the surprises up. Take their mean.",
                lambda train, val, size: bigram_bits(train, val, size) * (len(val) - 1),
            ),
        ],
        shortcuts=[NGram],
    ),
    Exercise(
        "bits_per_char",
        bits_per_char,
        [(1.0, 1, 1), (math.log(2), 10, 20), (3.0, 7, 4)],
        [
            Mistake(
                "This is still in nats. Divide by `math.log(2)`.",
                lambda nats, tokens, chars: nats * tokens / chars,
            ),
            Mistake(
                "You multiplied by `log(2)`. A bit is smaller than a nat, so divide.",
                lambda nats, tokens, chars: nats * math.log(2) * tokens / chars,
            ),
            Mistake(
                "The ratio is upside down. Multiply by the tokens to get the total, and divide by "
                "the characters.",
                lambda nats, tokens, chars: bits_per_char(nats, chars, tokens),
            ),
            Mistake(
                "These are bits per token. Share the total among the characters.",
                lambda nats, tokens, chars: nats / math.log(2),
            ),
        ],
    ),
]

PREDICTIONS = [
    Prediction(
        "eight",
        math.log2(8),
        "Each token has probability 1/8, which is as unlikely as three coins all landing heads.",
    ),
    Prediction(
        "two_models",
        "b",
        "A spends 6 × 2 = 12 bits, and B spends 2 × 5 = 10. B has the higher loss per token, and "
        "is the better model.",
        ["a", "b"],
    ),
]
