"""A small GPT. It has learned positions, and no biases.

It adds one idea to the usual design. Before each layer, every position blends its vector with the
one before it ("token shift", from the RWKV models). The previous token is the best clue to the
next, and this way a small model has it at once and need not learn to attend to it.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from labs._checks import whole_number

# What each layer remembers of earlier tokens, so that generation feeds each token only once.
Cache = dict[nn.Module, Tensor]


@dataclass(frozen=True)
class GPTConfig:
    """The shape of a model."""

    vocab_size: int
    block_size: int = 64  # the longest context, in tokens
    width: int = 64
    layers: int = 2
    heads: int = 4
    dropout: float = 0.0

    def __post_init__(self) -> None:
        for name in ("vocab_size", "block_size", "width", "layers", "heads"):
            whole_number(name, getattr(self, name), 1)
        if self.width % self.heads:
            raise ValueError(f"width ({self.width}) must be a multiple of heads ({self.heads}).")


class NormAndShift(nn.Module):
    """Normalise each vector, then blend in a learned share of the vector before it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width, bias=False)
        self.share = nn.Parameter(torch.linspace(0, 1, width))

    def forward(self, x: Tensor, cache: Cache) -> Tensor:
        x = self.norm(x)
        previous = torch.cat([cache.get(self, torch.zeros_like(x[:, :1])), x[:, :-1]], dim=1)
        cache[self] = x[:, -1:]
        return torch.lerp(x, previous, self.share)


class Attention(nn.Module):
    """Each position gathers from itself and from earlier positions, never from later ones."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.qkv = nn.Linear(width, 3 * width, bias=False)
        self.out = nn.Linear(width, width, bias=False)
        nn.init.zeros_(self.out.weight)

    def forward(self, x: Tensor, cache: Cache) -> Tensor:
        batch, length, _ = x.shape
        qkv = self.qkv(x).view(batch, length, 3, self.heads, -1)
        cache[self] = qkv = torch.cat([cache[self], qkv], dim=1) if self in cache else qkv
        q, k, v = (part.transpose(1, 2) for part in qkv.unbind(2))  # [batch, head, position, :]
        gathered = F.scaled_dot_product_attention(q[:, :, -length:], k, v, is_causal=length > 1)
        return self.out(gathered.transpose(1, 2).reshape(x.shape))


class Block(nn.Module):
    """Attention, then a two-layer network. Each adds its result to the running vector."""

    def __init__(self, config: GPTConfig) -> None:
        super().__init__()
        self.before_attention = NormAndShift(config.width)
        self.attention = Attention(config.width, config.heads)
        self.before_mlp = NormAndShift(config.width)
        self.up = nn.Linear(config.width, 4 * config.width, bias=False)
        self.down = nn.Linear(4 * config.width, config.width, bias=False)
        self.dropout = nn.Dropout(config.dropout)
        nn.init.zeros_(self.down.weight)  # with this and `out` at zero, a new block does nothing

    def forward(self, x: Tensor, cache: Cache) -> Tensor:
        x = x + self.dropout(self.attention(self.before_attention(x, cache), cache))
        return x + self.dropout(self.down(F.relu(self.up(self.before_mlp(x, cache)))))


class GPT(nn.Module):
    """Token ids in; for every position, a score (logit) for each possible next token out."""

    def __init__(self, config: GPTConfig) -> None:
        super().__init__()
        self.config = config
        self.block_size = config.block_size
        self.token_embedding = nn.Embedding(config.vocab_size, config.width)
        self.position_embedding = nn.Embedding(config.block_size, config.width)
        self.dropout = nn.Dropout(config.dropout)
        self.blocks = nn.ModuleList(Block(config) for _ in range(config.layers))
        self.norm = nn.LayerNorm(config.width, bias=False)
        self.head = nn.Linear(config.width, config.vocab_size, bias=False)
        nn.init.normal_(self.token_embedding.weight, std=0.1)
        nn.init.normal_(self.position_embedding.weight, std=0.02)
        nn.init.zeros_(self.head.weight)  # so a new model gives every token the same chance

    def forward(self, ids: Tensor, cache: Cache | None = None) -> Tensor:
        """[batch, length] ids give [batch, length, vocab_size] logits.

        Pass the same `cache` again with one new token, and it continues the earlier ones.
        """
        cache = {} if cache is None else cache
        start = int(cache.get(self, 0))
        self._check(ids, start)
        cache[self] = torch.tensor(start + ids.shape[1])
        positions = self.position_embedding.weight[start : start + ids.shape[1]]
        x = self.dropout(self.token_embedding(ids) + positions)
        for block in self.blocks:
            x = block(x, cache)
        return self.head(self.norm(x))

    def _check(self, ids: Tensor, start: int) -> None:
        if (
            not isinstance(ids, Tensor)
            or ids.ndim != 2
            or not ids.numel()
            or ids.is_floating_point()
        ):
            raise ValueError("The model takes ids of shape [batch, length]: torch.tensor([ids]).")
        if start + ids.shape[1] > self.block_size:
            raise ValueError(
                f"{start + ids.shape[1]} tokens do not fit a context of {self.block_size}. "
                "Pass the last ones: ids[:, -model.block_size:]."
            )
        if start and ids.shape[1] > 1:
            raise ValueError("A cache that is in use takes one new token at a time.")
        if ids.min() < 0 or ids.max() >= self.config.vocab_size:
            raise ValueError(
                f"This model's ids run from 0 to {self.config.vocab_size - 1}, and these from "
                f"{ids.min()} to {ids.max()}. Encode with the model's own tokenizer."
            )

    @property
    def device(self) -> torch.device:
        """Where the parameters are."""
        return self.head.weight.device

    def count_parameters(self, embeddings: bool = True) -> int:
        """All parameters or, as scaling laws count, all but the two tables and the head."""
        parts = [self] if embeddings else [self.blocks, self.norm]
        return sum(p.numel() for part in parts for p in part.parameters())
