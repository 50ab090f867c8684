"""Checks for lesson 02."""

import re

from labs.exercises.exercise import Exercise, Mistake, Prediction
from labs.tokenizers import WordTokenizer
from labs.tokenizers.word import BOUNDARY, UNKNOWN, join_words, split_words


def encode(text: str, stoi: dict[str, int]) -> list[int]:
    return [stoi.get(word, stoi[UNKNOWN]) for word in split_words(text)]


def unknown_rate(tokens: list[str], known: set[str]) -> float:
    return sum(token not in known for token in tokens) / len(tokens) if tokens else 0.0


def _split_at(pattern: str, text: str) -> list[str]:
    return [part for part in re.split(pattern, text) if part.strip()]


def _first_by_value(words: list[str]) -> str:
    return "".join(w if w == words[0] else join_words(["", w]) or w for w in words)


STOI = {",": 0, "a": 1, "cat": 2, UNKNOWN: 3, "<|endoftext|>": 4}

EXERCISES = [
    Exercise(
        "split_words",
        split_words,
        [
            (text,)
            for text in (
                "a b",
                "Yes, sir.",
                "",
                "one\ntwo\t three",
                "well--no",
                "well-known",
                "Hello, world. Is this-- a test?",
                "a:b;c?d_e!f\"g(h)i'j",
                "café 3*4 <|endoftext|>",
            )
        ],
        [
            Mistake("`split()` leaves punctuation stuck to words. Use `re.split`.", str.split),
            Mistake(
                "Whitespace and empty strings are still in the list. Filter them out.",
                BOUNDARY.split,
            ),
            Mistake(
                "Whitespace is still in the list. Test `part.strip()`, not just `part`.",
                lambda text: [part for part in BOUNDARY.split(text) if part],
            ),
            Mistake(
                "The punctuation is lost. Parentheses around the whole pattern make `re.split` "
                "keep it.",
                lambda text: _split_at(BOUNDARY.pattern[1:-1], text),
            ),
            Mistake(
                "You cut at single hyphens. Inside `[...]` each character stands alone, so give "
                "`--` its own alternative.",
                lambda text: _split_at(BOUNDARY.pattern.replace("--", "-"), text),
            ),
            Mistake(
                "The double dash `--` does not cut yet. Add it as an alternative.",
                lambda text: _split_at(BOUNDARY.pattern.replace("--|", ""), text),
            ),
        ],
        shortcuts=[WordTokenizer],
    ),
    Exercise(
        "join_words",
        join_words,
        [
            (words,)
            for words in (
                ["a", "b"],
                ["Yes", ",", "sir", "."],
                [],
                ["?", "no"],
                ["a", "b", "a"],
                ["a", ":", "b", ";", "c", "!", "?"],
                ["(", "It", "'", "s", "--", '"', "so", ")"],
            )
        ],
        [
            Mistake(
                "There is a space before the punctuation too. Leave it out before `, . : ; ? ! )`.",
                " ".join,
            ),
            Mistake("There are no spaces at all. Put one before each word but the first.", "".join),
            Mistake(
                "A word that repeats the first one gets no space. Test a token's position, not "
                "its value.",
                _first_by_value,
            ),
            Mistake(
                "The text starts with a space. The first token gets none.",
                lambda words: join_words(["", *words]),
            ),
        ],
        shortcuts=[WordTokenizer],
    ),
    Exercise(
        "encode",
        encode,
        [
            ("a cat", STOI),
            ("a dog", STOI),
            ("cat, a Cat", STOI),
            ("", STOI),
            ("x y", {UNKNOWN: 0, "y": 1}),
        ],
        [
            Mistake(
                "An unknown word still raises KeyError. Give it the id of `<|unk|>`.",
                lambda text, stoi: [stoi[word] for word in split_words(text)],
            ),
            Mistake(
                "Unknown words vanish. Each should leave the id of `<|unk|>` in its place.",
                lambda text, stoi: [stoi[word] for word in split_words(text) if word in stoi],
            ),
            Mistake(
                'You put in the string `"<|unk|>"`. Put in its id.',
                lambda text, stoi: [stoi.get(word, UNKNOWN) for word in split_words(text)],
            ),
            Mistake(
                'Id 0 belongs to a real token. Use `stoi["<|unk|>"]`.',
                lambda text, stoi: [stoi.get(word, 0) for word in split_words(text)],
            ),
            Mistake(
                "`split()` leaves punctuation stuck to words. Use `split_words`.",
                lambda text, stoi: [stoi.get(word, stoi[UNKNOWN]) for word in text.split()],
            ),
        ],
        shortcuts=[WordTokenizer],
    ),
    Exercise(
        "unknown_rate",
        unknown_rate,
        [
            (["a"], {"a"}),
            (["a", "b", "c"], {"a"}),
            (["a", "a", "b", "b", "b"], {"a", "c"}),
            ([], {"a"}),
        ],
        [
            Mistake(
                "You counted each different word once. Count every occurrence.",
                lambda tokens, known: unknown_rate(list(set(tokens)), known),
            ),
            Mistake(
                "This is the share of known tokens. Count those that are not in `known`.",
                lambda tokens, known: 1 - unknown_rate(tokens, known) if tokens else 0.0,
            ),
            Mistake(
                "This is a percentage. Return a share, from 0 to 1.",
                lambda tokens, known: 100 * unknown_rate(tokens, known),
            ),
            Mistake(
                "With no tokens, you divide by zero. Return 0 first.",
                lambda tokens, known: sum(t not in known for t in tokens) / len(tokens),
            ),
            Mistake(
                "An unknown word counts each time it occurs, so do not make a set of the tokens.",
                lambda tokens, known: len(set(tokens) - known) / max(1, len(tokens)),
            ),
        ],
    ),
]

PREDICTIONS = [
    Prediction(
        "yeses",
        len({"Yes,", "yes,", "yes.", "yes"}),
        "`Yes,` `yes,` `yes.` and `yes` are four different strings, so one word would need four "
        "ids.",
    ),
    Prediction(
        "two_unknowns",
        "same",
        "Both words become `<|unk|>`, and nothing else differs.",
        ["same", "different"],
    ),
]
