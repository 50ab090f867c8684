"""Checks for lesson 10."""

import math
import operator
from collections import Counter
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from labs.exercises.exercise import Exercise, Mistake, Prediction, Symptom
from labs.lm import sampling
from labs.lm.sampling import apply_temperature, top_k_filter, top_p_filter

LogProbs = Callable[[list[int]], list[float]]

DRAWS = 300
TOY = [[0.1, 0.5, 0.4], [0.4, 0.3, 0.3], [0.9, 0.05, 0.05]]
OTHER_TOY = [[0.21, 0.7, 0.09], [0.33, 0.31, 0.36], [0.02, 0.11, 0.87]]


def sample_next(
    logits: Tensor, temperature: float = 1.0, top_k: int = 0, top_p: float = 1.0
) -> int:
    probs = top_p_filter(top_k_filter(apply_temperature(logits, temperature), top_k), top_p)
    return int(torch.multinomial(probs, 1))


def beam_search(log_probs: LogProbs, prompt: list[int], num_tokens: int, width: int) -> list[int]:
    return _search(operator.add, log_probs, prompt, num_tokens, width)


def _search(
    combine: Callable[[float, float], float],
    log_probs: LogProbs,
    prompt: list[int],
    num_tokens: int,
    width: int,
) -> list[int]:
    beams: list[tuple[float, list[int]]] = [(0.0, [])]
    for _ in range(num_tokens):
        candidates = [
            (combine(score, gain), [*ids, token])
            for score, ids in beams
            for token, gain in enumerate(log_probs(prompt + ids))
        ]
        beams = sorted(candidates, reverse=True)[:width]
    return beams[0][1]


def _observe_search(
    function: Callable[..., Any], table: list[list[float]], prompt: list[int], *rest: Any
) -> Any:
    def log_probs(ids: list[int]) -> list[float]:
        if list(ids[: len(prompt)]) != prompt:
            raise LookupError("log_probs needs the prompt as well as the new tokens")
        return [math.log(p) for p in table[ids[-1]]]

    return function(log_probs, list(prompt), *rest)


def _observe_filter(function: Callable[..., Any], probs: Tensor, limit: float) -> Any:
    """Among equal probabilities, any may be the one that is kept."""
    result = function(probs, limit)
    tied = len(probs.unique()) < len(probs)
    return result.sort(descending=True).values if tied and isinstance(result, Tensor) else result


def _observe_draws(function: Callable[..., Any], *case: Any) -> Any:
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        draws = [function(*case) for _ in range(DRAWS)]
    if draws[0] is None or (isinstance(draws[0], Tensor) and draws[0].numel() > 1):
        return draws[0]
    return {i: round(n / DRAWS, 2) for i, n in sorted(Counter(map(int, draws)).items())}


def _similar_shares(expected: dict[int, float], actual: dict[int, float]) -> bool:
    """The same ids, in shares that are within four standard deviations of each other."""
    return expected.keys() == actual.keys() and all(
        abs(expected[i] - actual[i]) < 0.16 for i in expected
    )


def _kept(probs: Tensor, mask: Tensor) -> Tensor:
    return probs * mask / (probs * mask).sum()


def _mass_above(probs: Tensor) -> Tensor:
    """For each token, the total probability of those that rank before it."""
    ranked, order = probs.sort(descending=True, stable=True)
    return (ranked.cumsum(0) - ranked)[order.argsort()]


def _reached(probs: Tensor, p: float) -> Tensor:
    return (probs.sort(descending=True).values.cumsum(0) >= p).int()


def _top_p_first(logits: Tensor, temperature: float, k: int, p: float) -> int:
    return sample_next(sampling.next_token_probs(logits, temperature, top_p=p).log(), 1.0, k)


def _temperature_last(logits: Tensor, temperature: float, k: int, p: float) -> int:
    return sample_next(sampling.next_token_probs(logits, 1.0, k, p).log(), temperature)


def _cases(*cases: tuple[list[float], float]) -> list[tuple[Tensor, float]]:
    return [(torch.tensor(values), setting) for values, setting in cases]


RENORMALISE = "The probabilities no longer add up to 1. Divide by their new total."
SORTED = "Your result is in sorted order. Each probability must stay at its own id."
FALLS_SHORT = (
    "Rounding can leave the total of all the probabilities just below 1, so that it never "
    "reaches `p` = 1. Then every token should be kept."
)
TOO_SHORT = Symptom(
    "You return only the survivors. Keep the full length, with 0 for the tokens that you cut.",
    lambda expected, actual: len(actual) < len(expected),
)
LOGITS = torch.tensor([0.3, 0.4, 0.1, 0.2]).log()

EXERCISES = [
    Exercise(
        "apply_temperature",
        apply_temperature,
        _cases(
            ([0.0, 1.0], 1.0),
            ([0.0, 1.0], 0.5),
            ([1.0, 4.0, 2.0], 2.0),
            ([1.0, 4.0, 2.0], 0),
            ([10.0, 40.0, 20.0], 0.05),
            ([3.0, 1.0, 3.0], 0),
        ),
        [
            Mistake(
                "You multiplied by the temperature. Divide by it.",
                lambda logits, t: apply_temperature(logits, t and 1 / t),
            ),
            Mistake(
                "These are still logits. Finish with the softmax.",
                lambda logits, t: logits / t if t else apply_temperature(logits, 0),
            ),
            Mistake(
                "You divided after the softmax. Divide the logits, before it.",
                lambda logits, t: logits.softmax(-1) / t if t else apply_temperature(logits, 0),
            ),
            Mistake(
                "At temperature 0, dividing gives NaN. Treat that case on its own.",
                lambda logits, t: (logits / t).softmax(-1),
            ),
            Mistake(
                "At temperature 0 you return an id. Return probabilities there too: all 0, but "
                "for one 1.",
                lambda logits, t: apply_temperature(logits, t) if t else logits.argmax(),
            ),
            Mistake(
                "`exp` overflows at a low temperature. `softmax` avoids that.",
                lambda logits, t: (
                    (logits / t).exp() / (logits / t).exp().sum()
                    if t
                    else apply_temperature(logits, 0)
                ),
            ),
        ],
        symptoms=[
            Symptom(
                "When logits tie at temperature 0, give it all to the first, as `argmax` does.",
                lambda expected, actual: expected.max() == 1 and actual[0] == actual[2] > 0,
            )
        ],
    ),
    Exercise(
        "top_k_filter",
        top_k_filter,
        _cases(
            ([0.1, 0.6, 0.3], 2),
            ([0.1, 0.6, 0.3], 1),
            ([0.1, 0.6, 0.3], 0),
            ([0.1, 0.6, 0.3], 5),
            ([0.4, 0.2, 0.2, 0.2], 2),
        ),
        [
            Mistake(RENORMALISE, lambda probs, k: probs * (top_k_filter(probs, k) > 0)),
            Mistake(SORTED, lambda probs, k: top_k_filter(probs, k).sort(descending=True).values),
            Mistake(
                "A softmax gives the tokens that you cut a chance again. To renormalise, divide"
                " by the sum.",
                lambda probs, k: (probs * (top_k_filter(probs, k) > 0)).softmax(-1),
            ),
            Mistake(
                "A threshold lets every tied token through. Keep exactly `k`, by their ids.",
                lambda probs, k: _kept(probs, probs >= probs[top_k_filter(probs, k) > 0].min()),
            ),
            Mistake(
                "With `k` = 0 you keep nothing. It should keep everything.",
                lambda probs, k: top_k_filter(probs, k) if k else probs * math.nan,
            ),
            Mistake(
                "`topk` fails when `k` is more than the vocabulary. Use `min(k, len(probs))`.",
                lambda probs, k: top_k_filter(probs, len(probs.topk(k).values)),
            ),
        ],
        symptoms=[TOO_SHORT],
        observe=_observe_filter,
    ),
    Exercise(
        "top_p_filter",
        top_p_filter,
        _cases(
            ([0.1, 0.6, 0.3], 0.8),
            ([0.1, 0.6, 0.3], 0.2),
            ([0.125, 0.5, 0.0625, 0.25, 0.0625], 0.75),
            ([0.25, 0.75], 1.0),
            ([0.2, 0.0, 0.7, 0.1], 0.85),
            ([0.2, 0.7, 0.0999998], 1.0),
        ),
        [
            Mistake(RENORMALISE, lambda probs, p: probs * (top_p_filter(probs, p) > 0)),
            Mistake(SORTED, lambda probs, p: top_p_filter(probs, p).sort(descending=True).values),
            Mistake(
                "You drop the token that crosses `p`, so the total falls short. Keep it.",
                lambda probs, p: _kept(probs, _mass_above(probs) + probs <= p),
            ),
            Mistake(
                "When the total is exactly `p`, it has been reached. You keep one token more.",
                lambda probs, p: _kept(probs, _mass_above(probs) <= p),
            ),
            Mistake(
                FALLS_SHORT,
                lambda probs, p: top_k_filter(probs, 1 + int(_reached(probs, p).nonzero()[0])),
            ),
            Mistake(
                FALLS_SHORT,
                lambda probs, p: top_k_filter(probs, 1 + int(_reached(probs, p).argmax())),
            ),
            Mistake(
                "You start from the least likely token. Sort with `descending=True`.",
                lambda probs, p: _kept(probs, probs.sum() - _mass_above(probs) - probs < p),
            ),
            Mistake(
                "You add up in the order of the ids. Go from the likeliest token down.",
                lambda probs, p: _kept(probs, probs.cumsum(0) - probs < p),
            ),
        ],
        symptoms=[TOO_SHORT],
        observe=_observe_filter,
    ),
    Exercise(
        "sample_next",
        sample_next,
        [
            (LOGITS, 1.0, 0, 1.0),
            (LOGITS, 0, 0, 1.0),
            (LOGITS, 1.0, 2, 1.0),
            (LOGITS, 1.0, 0, 0.6),
            (LOGITS, 1.0, 2, 0.55),
            (LOGITS, 0.5, 0, 0.8),
        ],
        [
            Mistake(
                "You always take the likeliest token. Draw one, with `torch.multinomial`.",
                lambda logits, *_: int(logits.argmax()),
            ),
            Mistake(
                "You take a second softmax. `apply_temperature` gives probabilities already, so"
                " draw from the last filter's result.",
                lambda *case: sample_next(sampling.next_token_probs(*case)),
            ),
            Mistake(
                "The temperature has no effect.",
                lambda logits, t, k, p: sample_next(logits, 1.0, k, p),
            ),
            Mistake(
                "Top-k has no effect. Pass each step's result on to the next.",
                lambda logits, t, k, p: sample_next(logits, t, 0, p),
            ),
            Mistake(
                "Top-p has no effect. Pass each step's result on to the next.",
                lambda logits, t, k, p: sample_next(logits, t, k),
            ),
            Mistake("You apply top-p before top-k. Top-k comes first.", _top_p_first),
            Mistake(
                "You apply the temperature after the filters. It comes first.", _temperature_last
            ),
        ],
        observe=_observe_draws,
        describe=lambda *case: f"sample_next{case}\n# the share of {DRAWS} draws that each id gets",
        agree=_similar_shares,
        shortcuts=[sampling.sample_next, sampling.next_token_probs],
        seconds=15,
    ),
    Exercise(
        "beam_search",
        beam_search,
        [
            (TOY, [0], 1, 1),
            (TOY, [0], 2, 1),
            (TOY, [0], 2, 2),
            (OTHER_TOY, [1, 0], 2, 3),
            (OTHER_TOY, [2, 1], 3, 2),
            (OTHER_TOY, [0], 4, 3),
            (TOY, [1], 0, 2),
        ],
        [
            Mistake(
                "Your result includes the prompt. Return only the new tokens.",
                lambda f, prompt, n, width: prompt + beam_search(f, prompt, n, width),
            ),
            Mistake(
                "This is greedy decoding. Keep `width` beams alive at every step.",
                lambda f, prompt, n, width: beam_search(f, prompt, n, 1),
            ),
            Mistake(
                "You rank beams by their last token alone. Add each log-probability to the beam's "
                "score.",
                lambda *case: _search(lambda score, gain: gain, *case),
            ),
            Mistake(
                "You keep the worst beams. The best have the highest scores.",
                lambda *case: _search(operator.sub, *case),
            ),
            Mistake(
                "You keep every candidate, which is far too many for a real model. Keep only "
                "`width`.",
                lambda f, prompt, n, width: beam_search(f, prompt, n, 1000),
            ),
            Mistake(
                "The model must see the prompt at every step: `log_probs(prompt + ids)`.",
                lambda f, prompt, n, width: beam_search(
                    lambda ids: f(ids[len(prompt) :] or ids), prompt, n, width
                ),
            ),
        ],
        symptoms=[
            Symptom(
                "You return a beam with its score. Return only its ids.",
                lambda expected, actual: expected in actual,
            )
        ],
        observe=_observe_search,
        describe=lambda table, *rest: (
            f"beam_search(log_probs, {str(rest)[1:]}\n# after token i, the probabilities are row "
            f"i of {table}"
        ),
    ),
]

PREDICTIONS = [
    Prediction(
        "ratio",
        3 ** (1 / 0.5),
        "Dividing by 0.5 doubles the gap between the logits, which squares the ratio of the "
        "probabilities.",
    ),
    Prediction(
        "nucleus",
        int((top_p_filter(torch.tensor([0.5, 0.25, 0.125, 0.125]), 0.8) > 0).sum()),
        "Two tokens add up to 0.75, which falls short, so a third is needed.",
    ),
    Prediction(
        "best_path",
        max(TOY[0][a] * TOY[a][b] for a in range(3) for b in range(3)),
        "C and then A has 0.4 × 0.9. The second-best first step leads to the best text.",
        tolerance=0.005,
    ),
]
