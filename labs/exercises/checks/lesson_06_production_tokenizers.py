"""Checks for lesson 06."""

import unicodedata
from collections.abc import Callable
from itertools import pairwise

import regex

from labs.exercises.exercise import Exercise, Mistake, Prediction, Symptom
from labs.tokenizers import PATTERNS, normalize_text, split_text

Encode = Callable[[str], list[int]]


def normalize(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def pre_split(text: str, pattern: str) -> list[str]:
    cuts = sorted({0, len(text), *(at for m in regex.finditer(pattern, text) for at in m.span())})
    return [text[start:end] for start, end in pairwise(cuts)]


def encode_with_specials(text: str, encode: Encode, specials: dict[str, int]) -> list[int]:
    longest_first = sorted(specials, key=len, reverse=True)
    return _encode_around(list(map(regex.escape, longest_first)), text, encode, specials)


def _encode_around(
    patterns: list[str], text: str, encode: Encode, specials: dict[str, int]
) -> list[int]:
    parts = regex.split(f"({'|'.join(patterns)})", text)
    return [i for part in parts for i in ([specials[part]] if part in specials else encode(part))]


def _word_lengths(text: str) -> list[int]:
    """A toy encoder that shows where its text was cut."""
    return [len(word) for word in text.split()]


def _without_tail(text: str, pattern: str) -> list[str]:
    return pre_split(
        text[: max((m.end() for m in regex.finditer(pattern, text)), default=0)], pattern
    )


EXERCISES = [
    Exercise(
        "normalize",
        normalize,
        [("Hi",), ("ﬁ",), ("e\u0301",), ("Ｆiﬁ x²",), ("™",), ("Straße",), ("",)],
        [
            Mistake(
                "The text is not lower-cased yet.", lambda text: unicodedata.normalize("NFKC", text)
            ),
            Mistake(
                "NFKC is missing. `unicodedata.normalize` returns a new string, so keep its "
                "result.",
                str.lower,
            ),
            Mistake(
                "You lower-cased first, and then NFKC made new capitals. Swap the two steps.",
                lambda text: unicodedata.normalize("NFKC", text.lower()),
            ),
            Mistake(
                'This is NFC, which leaves look-alikes such as `ﬁ` alone. Use `"NFKC"`.',
                lambda text: unicodedata.normalize("NFC", text).lower(),
            ),
            Mistake(
                "`casefold` goes further than we want, and rewrites `ß`. Use `lower`.",
                lambda text: normalize(text).casefold(),
            ),
            Mistake(
                'This is NFKD, which takes accents off their letters. Use `"NFKC"`.',
                lambda text: unicodedata.normalize("NFKD", text).lower(),
            ),
        ],
        shortcuts=[normalize_text],
    ),
    Exercise(
        "pre_split",
        pre_split,
        [
            ("12", "[0-9]"),
            ("a1", "[0-9]"),
            ("a12bc", "[0-9]"),
            ("", "[0-9]"),
            ("no match", "[0-9]"),
            ("xabab-ab", "(ab)+"),
            ("It's  café 42!\n", PATTERNS["gpt2"]),
        ],
        [
            Mistake(
                "Text that the pattern does not match is lost. Keep the gaps as pieces too.",
                lambda text, pattern: regex.findall(pattern, text),
            ),
            Mistake(
                "You kept only the matches. Keep the gaps between them as pieces too.",
                lambda text, pattern: [m[0] for m in regex.finditer(pattern, text)],
            ),
            Mistake(
                "Whitespace is lost. Unlike in lesson 02, keep it: test `piece`, not "
                "`piece.strip()`.",
                lambda text, pattern: [p for p in pre_split(text, pattern) if p.strip()],
            ),
            Mistake("The text after the last match is lost. Add it after the loop.", _without_tail),
            Mistake(
                "`regex.split` also returns the pattern's own groups, so text is repeated. Use "
                "`finditer`.",
                lambda text, pattern: [p for p in regex.split(f"({pattern})", text) if p],
            ),
        ],
        symptoms=[
            Symptom(
                "There are empty strings among your pieces. Leave them out.",
                lambda expected, actual: [p for p in actual if p] == expected,
            ),
            Symptom(
                "`re` does not know `\\p{L}`. Use the `regex` module.",
                lambda _, error: "bad escape" in str(error),
            ),
        ],
        shortcuts=[split_text],
    ),
    Exercise(
        "encode_with_specials",
        encode_with_specials,
        [
            (text, _word_lengths, specials)
            for text, specials in [
                ("ab<e>c", {"<e>": 90}),
                ("ab c", {"<e>": 90}),
                ("<e><e>a<f>", {"<e>": 90, "<f>": 91}),
                ("a<|end|>bc", {"<|end|>": 90}),
                ("a##b#c", {"#": 90, "##": 91}),
                ("", {"<e>": 90}),
            ]
        ],
        [
            Mistake(
                "The special tokens were encoded as ordinary text. Cut the text at them first.",
                lambda text, encode, specials: encode(text),
            ),
            Mistake(
                "The special tokens vanish. Put parentheses around the pattern, so that `split` "
                "keeps them.",
                lambda *case: [i for i in encode_with_specials(*case) if i not in case[2].values()],
            ),
            Mistake(
                "The `|` inside a special token is being read as “or”. Use `regex.escape`.",
                lambda *case: _encode_around(sorted(case[2], key=len, reverse=True), *case),
            ),
            Mistake(
                "You escaped the whole pattern, with the `|` between its alternatives. Escape "
                "each token, and then join them.",
                lambda *case: _encode_around([regex.escape("|".join(case[2]))], *case),
            ),
            Mistake(
                "A short special token matched inside a longer one. Put the longest first in the "
                "pattern.",
                lambda *case: _encode_around(list(map(regex.escape, case[2])), *case),
            ),
        ],
        symptoms=[
            Symptom(
                "Your result has lists inside it. Add a list's items with `extend` or `+=`.",
                lambda expected, actual: any(isinstance(item, list) for item in actual),
            ),
        ],
        describe=lambda text, encode, specials: (
            f"encode_with_specials({text!r}, encode, {specials})\n# this toy encode gives the "
            "length of each word"
        ),
    ),
]

PREDICTIONS = [
    Prediction(
        "squared",
        "same",
        "NFKC turns the raised 2 into an ordinary one, so a hundred becomes a hundred and two.",
        ["same", "different"],
    ),
    Prediction(
        "pieces",
        len(pre_split("We'll pay 2024!", PATTERNS["gpt2"])),
        "They are `We`, `'ll`, `␣pay`, `␣2024` and `!`.",
    ),
]
