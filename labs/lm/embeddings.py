"""What the first layer of a GPT does, as plain functions of its tables."""

from torch import Tensor
from torch.nn import functional as F


def embed(ids: Tensor, table: Tensor) -> Tensor:
    """Each id's row of the table."""
    return table[ids]


def add_positions(vectors: Tensor, position_table: Tensor) -> Tensor:
    """[batch, length, width] vectors, each plus the row for its position."""
    return vectors + position_table[: vectors.shape[1]]


def nearest_tokens(token_id: int, table: Tensor, k: int) -> list[int]:
    """The `k` other rows that point most nearly the same way, nearest first."""
    order = F.cosine_similarity(table, table[token_id], dim=-1).argsort(descending=True)
    return [i for i in order.tolist() if i != token_id][:k]
