"""From logits to a token. The steps run in this order: temperature, top-k, top-p, min-p.

Everything works on the last axis, so on [vocab] and on [batch, vocab] alike.
"""

import math
from numbers import Real

import torch
from torch import Tensor

from labs._checks import whole_number

ROUNDING = 1e-6  # 0.5 + 0.25 must reach 0.75, even after a trip through log and exp


def apply_temperature(logits: Tensor, temperature: float) -> Tensor:
    """Probabilities in proportion to exp(logit / temperature). At 0, the top token has them all."""
    if temperature == 0:
        return torch.zeros_like(logits).scatter(-1, logits.argmax(-1, keepdim=True), 1.0)
    gaps = logits.double() - logits.amax(-1, keepdim=True)  # at most 0, so nothing overflows
    scaled = torch.where(gaps.isinf(), gaps, gaps / temperature)
    return scaled.softmax(-1).to(logits.dtype)


def top_k_filter(probs: Tensor, k: int) -> Tensor:
    """Keep exactly the `k` likeliest tokens; of equals, the lower ids. 0 keeps them all."""
    order = probs.argsort(dim=-1, descending=True, stable=True)
    return _keep(probs, order.argsort(-1) < k) if k else probs


def top_p_filter(probs: Tensor, p: float) -> Tensor:
    """Keep the smallest set of likeliest tokens whose probabilities reach `p`."""
    if p >= 1:
        return probs
    ranked, order = probs.double().sort(dim=-1, descending=True, stable=True)
    needed = ranked.cumsum(-1) - ranked < p - ROUNDING  # those above it still fall short
    needed[..., 0] = True
    return _keep(probs, needed.gather(-1, order.argsort(-1)))


def min_p_filter(probs: Tensor, p: float) -> Tensor:
    """Keep the tokens that are at least `p` times as likely as the top one."""
    return _keep(probs, probs >= p * (1 - ROUNDING) * probs.amax(-1, keepdim=True))


def _keep(probs: Tensor, mask: Tensor) -> Tensor:
    kept = probs * mask
    return kept / kept.sum(-1, keepdim=True)


def next_token_probs(
    logits: Tensor,
    temperature: float = 1.0,
    top_k: int | None = None,
    top_p: float | None = None,
    min_p: float | None = None,
) -> Tensor:
    """The distribution that `sample_next` draws from. A logit of -inf rules a token out."""
    logits = _checked_logits(logits)
    _check_range("temperature", temperature, math.inf)
    probs = apply_temperature(logits.cpu().double(), temperature)  # Apple GPUs have no float64
    if top_k is not None:
        probs = top_k_filter(probs, whole_number("top_k", top_k))
    if top_p is not None:
        probs = top_p_filter(probs, _check_range("top_p", top_p, 1))
    if min_p is not None:
        probs = min_p_filter(probs, _check_range("min_p", min_p, 1))
    return probs.to(torch.promote_types(logits.dtype, torch.float32)).to(logits.device)


def sample_next(
    logits: Tensor,
    temperature: float = 1.0,
    top_k: int | None = None,
    top_p: float | None = None,
    min_p: float | None = None,
    generator: torch.Generator | None = None,
) -> Tensor:
    """Draw an id: a tensor with no axes for [vocab] logits, and [batch] for [batch, vocab]."""
    probs = next_token_probs(logits, temperature, top_k, top_p, min_p)
    where = probs.device if generator is None else generator.device
    return torch.multinomial(probs.to(where), 1, generator=generator).squeeze(-1).to(probs.device)


def _checked_logits(logits: Tensor) -> Tensor:
    logits = torch.as_tensor(logits)
    if logits.ndim not in (1, 2) or not logits.numel():
        raise ValueError(
            f"logits must have shape [vocab] or [batch, vocab], not {list(logits.shape)}. "
            "From a model's output, take the last position: logits[:, -1]."
        )
    if logits.isnan().any() or logits.isposinf().any():
        raise ValueError("logits contain NaN or +inf. The model's training may have diverged.")
    if logits.isneginf().all(-1).any():
        raise ValueError("logits are all -inf, so no token can be drawn. Leave at least one.")
    return logits


def _check_range(name: str, value: float, highest: float) -> float:
    if not isinstance(value, Real) or not 0 <= value <= highest:
        allowed = "0 or more" if highest == math.inf else f"from 0 to {highest}"
        raise ValueError(f"{name} must be a number, {allowed}, not {value!r}.")
    return value
