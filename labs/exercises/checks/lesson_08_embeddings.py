"""Checks for lesson 08."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from labs.exercises.comparing import same
from labs.exercises.exercise import Exercise, Mistake, Prediction, Symptom
from labs.lm.embeddings import add_positions, embed, nearest_tokens


def embed_by_matmul(ids: Tensor, table: Tensor) -> Tensor:
    return F.one_hot(ids, len(table)).to(table.dtype) @ table


def _observe_product(function: Callable[..., Any], ids: Tensor, table: Tensor) -> Any:
    """A product touches every row, so a NaN in an unused one shows in its result."""
    result = function(ids, table)
    if not same(embed(ids, table), result):
        return result
    poisoned = torch.cat([torch.full_like(table[:1], math.nan), table])
    return result if function(ids + 1, poisoned).isnan().any() else "rows that were looked up"


def _ranked(scores: Tensor, token_id: int, k: int) -> list[int]:
    return [i for i in scores.argsort(descending=True).tolist() if i != token_id][:k]


def _counting(*shape: int) -> Tensor:
    return torch.arange(float(math.prod(shape))).view(shape)


LOOKUPS = [
    (torch.tensor([2, 0]), _counting(3, 2) / 2),
    (torch.tensor([1, 1, 0]), _counting(4, 2) / 2),
    (torch.tensor([[0, 1, 2], [3, 3, 0]]), _counting(4, 5) / 2),
]
DIRECTIONS = torch.tensor([[1.0, 0.0], [5.0, 1.0], [9.0, 9.0], [0.2, 0.6], [-1.0, 0.3]])

EXERCISES = [
    Exercise(
        "embed",
        embed,
        LOOKUPS,
        [
            Mistake(
                "You picked columns. A token's vector is a row.", lambda ids, table: table[:, ids]
            ),
            Mistake(
                "You indexed the ids with the table. It is the other way round.",
                lambda ids, table: ids[table],
            ),
            Mistake(
                "The batch has been flattened. Keep the shape of `ids`, and add one axis.",
                lambda ids, table: table[ids.flatten()],
            ),
            Mistake(
                "You returned a list of rows. Index with the whole tensor, and get one tensor.",
                lambda ids, table: [table[i] for i in ids],
            ),
        ],
    ),
    Exercise(
        "embed_by_matmul",
        embed_by_matmul,
        LOOKUPS,
        [
            Mistake(
                "The numbers are right, but you looked the rows up. Multiply one-hot vectors by "
                "the table.",
                embed,
            ),
            Mistake(
                "You made the table whole numbers, which cuts off its fractions. Convert the "
                "one-hot vectors instead.",
                lambda ids, table: F.one_hot(ids, len(table)) @ table.long(),
            ),
            Mistake(
                "The one-hot vectors stop at the highest id that occurs. Pass "
                "`num_classes=len(table)`.",
                lambda ids, table: F.one_hot(ids).float() @ table,
            ),
        ],
        symptoms=[
            Symptom(
                "One-hot vectors are whole numbers. Convert them with `.float()`.",
                lambda _, error: "dtype" in str(error) or "scalar type" in str(error),
            ),
            Symptom(
                "The shapes do not fit. Pass `num_classes=len(table)`, and multiply with `@`, not "
                "`*`.",
                lambda _, error: isinstance(error, RuntimeError),
            ),
        ],
        observe=_observe_product,
    ),
    Exercise(
        "add_positions",
        add_positions,
        [
            (torch.zeros(1, 2, 2), _counting(2, 2)),
            (torch.ones(1, 2, 2), _counting(3, 2)),
            (_counting(2, 3, 2), 10 * _counting(4, 2)),
        ],
        [
            Mistake(
                "You add the whole position table. Slice it to the length of the sequences.",
                lambda vectors, table: vectors + table,
            ),
            Mistake(
                "You sliced by the batch size. The length is axis 1, `vectors.shape[1]`.",
                lambda vectors, table: vectors + table[: len(vectors)],
            ),
            Mistake(
                "You took the last rows of the table. Positions count from row 0.",
                lambda vectors, table: vectors + table[-vectors.shape[1] :],
            ),
        ],
    ),
    Exercise(
        "nearest_tokens",
        nearest_tokens,
        [(0, DIRECTIONS, 1), (0, DIRECTIONS, 3), (3, DIRECTIONS, 2), (4, DIRECTIONS, 4)],
        [
            Mistake(
                "A token is always nearest to itself. Leave it out.",
                lambda i, table, k: [i, *nearest_tokens(i, table, k - 1)],
            ),
            Mistake(
                "The dot product favours long vectors. Divide by both lengths.",
                lambda i, table, k: _ranked(table @ table[i], i, k),
            ),
            Mistake(
                "You ranked by distance. Use cosine similarity, which compares only directions.",
                lambda i, table, k: _ranked(-(table - table[i]).norm(dim=1), i, k),
            ),
            Mistake(
                "These are the least similar. Sort in descending order.",
                lambda i, table, k: nearest_tokens(i, table, len(table))[::-1][:k],
            ),
            Mistake(
                "The ranking starts with the least similar. Sort with `descending=True`.",
                lambda i, table, k: (
                    nearest_tokens(i, table, len(table))[::-1][1:][:k] + [i] * (k == len(table) - 1)
                ),
            ),
            Mistake(
                "You return one id too few. After leaving out the token itself, `k` should remain.",
                lambda i, table, k: nearest_tokens(i, table, k - 1),
            ),
            Mistake(
                "The dot product favours long vectors, so the token itself need not even come "
                "first. Divide by both lengths.",
                lambda i, table, k: (table @ table[i]).argsort(descending=True).tolist()[1 : k + 1],
            ),
            Mistake(
                "Giving the token itself a similarity of 0 is not enough: similarities can be "
                "negative.",
                lambda i, table, k: _ranked(
                    torch.cosine_similarity(table, table[i]).index_fill(0, torch.tensor(i), 0),
                    -1,
                    k,
                ),
            ),
        ],
    ),
]

PREDICTIONS = [
    Prediction(
        "numbers",
        2 * 4 * 3,
        "Each of the 8 ids becomes 3 numbers, so the shape is `[2, 4, 3]`. The size of the "
        "vocabulary plays no part.",
    ),
    Prediction(
        "order",
        "same",
        "Each word gets the same row wherever it stands, and a sum does not depend on order.",
        ["same", "different"],
    ),
]
