"""BPE as the lessons write it: short, slow, and the specification of the compiled engine.

A token is a string, or `bytes` at byte level; the same code serves both. Ids, splitting,
normalisation and special tokens are left to `BPETokenizer`.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import TypeVar

Token = TypeVar("Token", str, bytes)


def count_pairs(tokens: Sequence[Token]) -> Counter[tuple[Token, Token]]:
    """How often each pair of neighbours occurs, overlaps included, in order of first occurrence.

    >>> count_pairs(list("aaab"))
    Counter({('a', 'a'): 2, ('a', 'b'): 1})
    """
    return Counter(pairwise(tokens))


def count_weighted_pairs(words: Mapping[tuple[Token, ...], int]) -> Counter[tuple[Token, Token]]:
    """Pair counts over words, each counted as often as it occurs.

    >>> count_weighted_pairs({("o", "x"): 2, ("b", "o", "x"): 1})
    Counter({('o', 'x'): 3, ('b', 'o'): 1})
    """
    totals: Counter[tuple[Token, Token]] = Counter()
    for word, weight in words.items():
        for pair, count in count_pairs(word).items():
            totals[pair] += count * weight
    return totals


def merge(tokens: Sequence[Token], pair: tuple[Token, Token]) -> list[Token]:
    """Join every occurrence of `pair`, from left to right.

    >>> merge(list("aaab"), ("a", "a"))
    ['aa', 'a', 'b']
    """
    left, right = pair
    merged, i = [], 0
    while i < len(tokens):
        if tokens[i] == left and i + 1 < len(tokens) and tokens[i + 1] == right:
            merged.append(left + right)
            i += 2
        else:
            merged.append(tokens[i])
            i += 1
    return merged


def train(words: Mapping[tuple[Token, ...], int], num_merges: int) -> list[tuple[Token, Token]]:
    """Merge the most frequent pair again and again. A tie goes to the pair that occurs first.

    >>> train({("o", "x"): 2, ("b", "o", "x"): 1}, 5)
    [('o', 'x'), ('b', 'ox')]
    """
    merges = []
    for _ in range(num_merges):
        counts = count_weighted_pairs(words)
        if not counts:
            break
        best = max(counts, key=counts.__getitem__)
        words = {tuple(merge(word, best)): weight for word, weight in words.items()}
        merges.append(best)
    return merges


def apply_merges(tokens: Sequence[Token], merges: Sequence[tuple[Token, Token]]) -> list[Token]:
    """Replay the merges in training order.

    >>> apply_merges(list("fox"), [("o", "x"), ("b", "ox")])
    ['f', 'ox']
    """
    for pair in merges:
        tokens = merge(tokens, pair)
    return list(tokens)
