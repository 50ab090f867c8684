"""Checks for lesson 03."""

from collections import Counter
from collections.abc import Callable, Mapping

from labs.exercises.comparing import same
from labs.exercises.exercise import Exercise, Mistake, Prediction, Symptom
from labs.tokenizers import BPETokenizer
from labs.tokenizers.textbook import count_pairs, count_weighted_pairs, merge, train

Pair = tuple[str, str]
Words = dict[tuple[str, ...], int]


def _words(**weights: int) -> Words:
    return {tuple(word): weight for word, weight in weights.items()}


def _last_word_wins(words: Words) -> dict[Pair, int]:
    return {p: n * weight for word, weight in words.items() for p, n in count_pairs(word).items()}


def _once_per_word(words: Words) -> Counter[Pair]:
    return Counter(p for word, weight in words.items() for p in list(count_pairs(word)) * weight)


def _no_skip(tokens: list[str], pair: Pair) -> list[str]:
    return ["".join(pair) if tuple(tokens[i : i + 2]) == pair else t for i, t in enumerate(tokens)]


def _loses_last(tokens: list[str], pair: Pair) -> list[str]:
    merged = merge(tokens, pair)
    return merged[:-1] if merged[-1:] == tokens[-1:] else merged


def _first_only(tokens: list[str], pair: Pair) -> list[str]:
    end = next((i + 2 for i in range(len(tokens)) if tuple(tokens[i : i + 2]) == pair), 0)
    return merge(tokens[:end], pair) + tokens[end:]


def _past_the_end(tokens: list[str], pair: Pair) -> list[str]:
    if (merged := merge(tokens, pair))[-1:] == [pair[0]]:
        raise IndexError
    return merged


def _choosing(choose: Callable[[Mapping[Pair, int]], Pair]) -> Callable[[Words, int], list[Pair]]:
    """Training with another way to pick the winner."""

    def wrong(words: Words, num_merges: int) -> list[Pair]:
        if not num_merges or not (counts := count_weighted_pairs(words)):
            return []
        pair = choose(counts)
        return [pair, *wrong({tuple(merge(w, pair)): n for w, n in words.items()}, num_merges - 1)]

    return wrong


def _never_stops(words: Words, num_merges: int) -> list[Pair]:
    if len(merges := train(words, num_merges)) < num_merges:
        raise ValueError
    return merges


CATS = _words(cat=4, cats=2, hat=3, hats=1)
TIE_RULE = "A tie goes to the pair that occurs first in the text"


def _in_order(expected: Mapping[Pair, int], actual: Mapping[Pair, int]) -> bool:
    return same(expected, actual) and list(expected) == list(actual)


def _forgets_weights(words: Words, num_merges: int) -> list[Pair]:
    if not (first := train(words, min(1, num_merges))):
        return []
    return first + train({tuple(merge(word, first[0])): 1 for word in words}, num_merges - 1)


COUNTING_SYMPTOMS = [
    Symptom(
        "The counts are right, but not in the order in which the pairs occur. Do not sort "
        "them, or make a set: `train` will need that order to break ties.",
        same,
    ),
    Symptom(
        "A plain `dict` has no entry for a new pair. Use a `Counter`, or add to "
        "`counts.get(pair, 0)`.",
        lambda _, error: isinstance(error, KeyError),
    ),
]


EXERCISES = [
    Exercise(
        "count_pairs",
        count_pairs,
        [
            (list("ab"),),
            (list("abc"),),
            (list("aaa"),),
            (["a"],),
            ([],),
            (list("banana"),),
            (["c", "at", "ca", "t"],),
        ],
        [
            Mistake(
                "You step two tokens at a time. A pair starts at every position.",
                lambda tokens: Counter(zip(tokens[::2], tokens[1::2], strict=False)),
            ),
            Mistake(
                "Searching the joined text skips overlaps, and ignores where tokens end. Count "
                "in the list.",
                lambda tokens: {p: "".join(tokens).count("".join(p)) for p in count_pairs(tokens)},
            ),
            Mistake(
                "The last pair is missing. Your loop stops one position early.",
                lambda tokens: count_pairs(tokens[:-1]),
            ),
            Mistake(
                "Every count is 1. Add to a pair's count when you meet it again.",
                lambda tokens: dict.fromkeys(count_pairs(tokens), 1),
            ),
            Mistake(
                "Your keys are joined strings. Use tuples: `c`+`at` and `ca`+`t` are different "
                "pairs.",
                lambda tokens: Counter(a + b for a, b in count_pairs(tokens).elements()),
            ),
            Mistake(
                "You look past the end. The last token has no neighbour on its right.",
                lambda tokens: Counter((t, tokens[i + 1]) for i, t in enumerate(tokens)),
            ),
        ],
        agree=_in_order,
        symptoms=COUNTING_SYMPTOMS,
    ),
    Exercise(
        "count_weighted_pairs",
        count_weighted_pairs,
        [(_words(ox=2),), (_words(ox=2, box=1),), (_words(aaa=3),), (_words(a=5),), ({},), (CATS,)],
        [
            Mistake(
                "You counted each word once. Multiply by its weight.",
                lambda words: count_weighted_pairs(dict.fromkeys(words, 1)),
            ),
            Mistake(
                "A later word overwrites the count from an earlier one. Add to the total, with "
                "`+=`.",
                _last_word_wins,
            ),
            Mistake(
                "A pair can occur several times in one word. Add its count times the weight.",
                _once_per_word,
            ),
            Mistake(
                "Some of your pairs reach from one word into the next. Count inside each word.",
                lambda words: count_pairs([t for word, n in words.items() for t in word * n]),
            ),
        ],
        agree=_in_order,
        symptoms=COUNTING_SYMPTOMS,
    ),
    Exercise(
        "merge",
        merge,
        [
            *((list(text), ("a", "b")) for text in ("ab", "abc", "ba", "abab", "", "aabb")),
            (list("aaa"), ("a", "a")),
            (list("aaaa"), ("a", "a")),
            (["c", "at", "ca", "t", "s"], ("c", "at")),
            (["xa", "b", " ", "a", "b"], ("a", "b")),
        ],
        [
            Mistake(
                "The second token of the pair is used again. After a merge, move on by 2.", _no_skip
            ),
            Mistake(
                "The last token is lost. Your loop must reach it, even though no pair starts "
                "there.",
                _loses_last,
            ),
            Mistake("You merged only the first occurrence. Carry on to the end.", _first_only),
            Mistake(
                "You look past the end. Check `i + 1 < len(tokens)` before you read `tokens[i + "
                "1]`.",
                _past_the_end,
            ),
            Mistake(
                "You compared joined text. Compare both tokens: `ca`+`t` is not `c`+`at`.",
                lambda tokens, pair: merge(merge(tokens, pair), ("ca", "t")),
            ),
            Mistake(
                "Nothing was merged. `pair` is a tuple, and a list or a string never equals one. "
                "Compare it with `(tokens[i], tokens[i + 1])`.",
                lambda tokens, pair: list(tokens),
            ),
        ],
    ),
    Exercise(
        "train",
        train,
        [
            (_words(ox=1), 1),
            (_words(ox=2, box=1), 2),
            (_words(ab=1, cd=3), 1),
            (_words(zy=1, ab=1), 1),
            (_words(ab=1, zy=1), 1),
            (_words(ox=1), 3),
            (_words(ox=1), 0),
            (CATS, 3),
            (_words(abracadabra=1, aaaa=1), 5),
            (_words(ab=5, cd=1, ef=3), 2),
        ],
        [
            Mistake(
                "You counted only once. Each merge makes new pairs, so count again inside the "
                "loop.",
                lambda words, n: [pair for pair, _ in count_weighted_pairs(words).most_common(n)],
            ),
            Mistake(
                "The same pair wins every time. Replace `words` with the merged words.",
                lambda words, n: train(words, 1) * n,
            ),
            Mistake(
                "`max(counts)` compares the pairs themselves. Compare their counts, with "
                "`key=counts.get`.",
                _choosing(max),
            ),
            Mistake(
                f"{TIE_RULE}. You take the last: use `>`, or `max`.",
                _choosing(lambda counts: max(reversed(list(counts)), key=counts.__getitem__)),
            ),
            Mistake(
                f"{TIE_RULE}, not in the alphabet. Do not sort pairs, here or when you count them.",
                _choosing(lambda counts: max(sorted(counts), key=counts.__getitem__)),
            ),
            Mistake(
                "When no pair is left, there is no winner to pick. Leave the loop with `break`.",
                _never_stops,
            ),
            Mistake(
                "You returned the new tokens. Return the pairs that made them.",
                lambda words, n: [a + b for a, b in train(words, n)],
            ),
            Mistake(
                "The weights are lost after a merge. Keep each word's weight when you rebuild "
                "`words`.",
                _forgets_weights,
            ),
        ],
        shortcuts=[BPETokenizer.train],
    ),
]

PREDICTIONS = [
    Prediction(
        "banana",
        len(count_pairs("banana")),
        "They are `b`+`a`, `a`+`n` and `n`+`a`. Order matters, so the last two differ.",
    ),
    Prediction(
        "c_a",
        count_weighted_pairs(CATS)["c", "a"],
        "It is in `cat`, which occurs 4 times, and in `cats`, which occurs twice.",
    ),
    Prediction(
        "five_as",
        len(merge("aaaaa", ("a", "a"))),
        "They are `aa`, `aa` and `a`. The pair counts 4, but only two of those can be merged.",
    ),
    Prediction(
        "second_merge",
        "".join(train(CATS, 2)[1]),
        "The first merge used up every `a`, so `c`+`a` is gone. The new pair `c`+`at` has its 6. "
        "This is why BPE counts again after each merge.",
        ["ca", "cat", "ats"],
    ),
    Prediction(
        "tide",
        "+".join(train({tuple("the time of the tide"): 1}, 1)[0]).replace(" ", "space"),
        "`e`+space and space+`t` both occur 3 times, and `e`+space comes first. Pairs with a "
        "space are common, because many words start or end alike.",
        ["t+h", "h+e", "e+space", "space+t"],
    ),
]
