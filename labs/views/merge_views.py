"""Views of BPE: pair counts, merge lists, merges in progress, and a token's family tree."""

import heapq
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from labs.views.blocks import bar, soft, table
from labs.views.html import Html, join, tag
from labs.views.token_views import SPACE, Token, chip, flow

Pair = tuple[Any, Any]  # two tokens of the same type

MAX_TREE_DEPTH = 40


def pair(left_and_right: Pair, look: str = "plain") -> Html:
    """Two tokens with a plus between them."""
    left, right = left_and_right
    return tag("span", chip(left, look), "+", chip(right, look), cls="pair")


def pair_counts(counts: Mapping[Pair, int], top: int = 8, winner: Pair | None = None) -> Html:
    """The most frequent pairs, with bars."""
    ranked = heapq.nlargest(top, counts, key=lambda p: (counts[p], p == winner))
    return table(
        {
            "Pair": pair(p, "next" if p == winner else "plain"),
            "Count": bar(counts[p] / max(1, counts[ranked[0]]), f"{counts[p]:,}"),
        }
        for p in ranked
    )


def merges(pairs: Iterable[Pair], mark_last: bool = False) -> Html:
    """A numbered list of merges, and what each one makes."""
    pairs = list(pairs)
    items = [
        tag(
            "span",
            soft(f"{number}. "),
            pair(p),
            " → ",
            chip(p[0] + p[1], "last" if mark_last and number == len(pairs) else "c0"),
            style="display:inline-block;min-width:11.5em;margin-right:.8em;word-spacing:normal",
        )
        for number, p in enumerate(pairs, start=1)
    ]
    return tag("div", [join(item, SPACE) for item in items] or soft("(none)"), cls="tokens")


def looks(tokens: Sequence[Token], last: Pair | None, coming: Pair | None) -> list[str]:
    """How to draw each token: made by the `last` merge, about to be merged, or neither."""
    made = last and last[0] + last[1]
    result = ["last" if t == made else "plain" if len(t) == 1 else "c2" for t in tokens]
    i = 0
    while coming and i + 1 < len(tokens):
        if tokens[i] == coming[0] and tokens[i + 1] == coming[1]:
            result[i : i + 2] = "next", "next"
            i += 1
        i += 1
    return result


def merging(tokens: Sequence[Token], last: Pair | None = None, coming: Pair | None = None) -> Html:
    """Running text between two merges."""
    return flow(tokens, map(chip, tokens, looks(tokens, last, coming)))


def words(
    counts: Mapping[tuple[Any, ...], int] | Iterable[tuple[Sequence[Token], int]],
    last: Pair | None = None,
    coming: Pair | None = None,
) -> Html:
    """Words as tokens. One that occurs more than once is followed by its count."""
    items = [
        tag(
            "span",
            [join(box, SPACE) for box in map(chip, word, looks(word, last, coming))],
            soft(f" ×{count}") if count > 1 else None,
            style="display:inline-block;margin-right:1.3em",
        )
        for word, count in (counts.items() if isinstance(counts, Mapping) else counts)
    ]
    return tag("div", [join(item, SPACE) for item in items] or soft("(no text)"), cls="tokens")


def merge_tree(token: Token, pairs: Sequence[Pair]) -> Html:
    """A token above the two that it was made from, and so on down to the alphabet."""
    origins = {left + right: (n, left, right) for n, (left, right) in enumerate(pairs, start=1)}

    def node(token: Token, depth: int) -> Html:
        if token not in origins:
            return tag("span", chip(token), cls="tree")
        number, left, right = origins[token]
        parts = [node(left, depth + 1), node(right, depth + 1)] if depth < MAX_TREE_DEPTH else []
        return tag(
            "span", chip(token, f"c{depth % 4}", f"merge {number}"), tag("span", parts), cls="tree"
        )

    return tag("div", node(token, 0), cls="scroll")
