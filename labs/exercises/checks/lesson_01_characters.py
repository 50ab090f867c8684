"""Checks for lesson 01."""

from labs.exercises.exercise import Exercise, Mistake, Prediction, Symptom
from labs.tokenizers import CharTokenizer
from labs.tokenizers.char import build_vocab, encode


def decode(ids: list[int], itos: dict[int, str]) -> str:
    return "".join(itos[i] for i in ids)


def _with_repeats(text: str) -> dict[str, int]:
    return {char: i for i, char in enumerate(sorted(text))}


def _unsorted(expected: dict[str, int], actual: dict[str, int]) -> bool:
    return actual.keys() == expected.keys() and sorted(actual.values()) == sorted(expected.values())


STOI = {"e": 0, "h": 1, "l": 2, "o": 3}
ITOS = {i: char for char, i in STOI.items()}

EXERCISES = [
    Exercise(
        "build_vocab",
        build_vocab,
        [("a",), ("ba",), ("noon",), ("",), ("hello",), ("To be,\nor not to be: é?",)],
        [
            Mistake(
                "Repeated characters used up ids. Take the `set` of the text before you number it.",
                _with_repeats,
            ),
            Mistake(
                "Your ids start at 1. They start at 0.",
                lambda text: {c: i + 1 for c, i in build_vocab(text).items()},
            ),
            Mistake(
                "This is `itos`. In `stoi`, the characters are the keys and the ids the values.",
                lambda text: dict(enumerate(build_vocab(text))),
            ),
            Mistake(
                "You returned the characters alone. Return a dictionary from each to its id.",
                lambda text: sorted(set(text)),
            ),
            Mistake(
                "These are code points. Number the characters 0, 1, 2 and so on.",
                lambda text: {c: ord(c) for c in text},
            ),
        ],
        symptoms=[
            Symptom("The characters are not numbered in sorted order. Use `sorted`.", _unsorted),
        ],
        shortcuts=[CharTokenizer],
    ),
    Exercise(
        "encode",
        encode,
        [
            ("h", STOI),
            ("hello", STOI),
            ("", STOI),
            ("ab a", {"b": 0, " ": 1, "a": 2}),
            ("hex", STOI),
        ],
        [
            Mistake(
                "You dropped a character that has no id. `stoi[char]` raises KeyError, as it "
                "should.",
                lambda text, stoi: [stoi[c] for c in text if c in stoi],
            ),
            Mistake(
                "`get` hides a missing character as None. Use `stoi[char]`, which raises KeyError.",
                lambda text, stoi: [stoi.get(c) for c in text],
            ),
            Mistake(
                "These are code points. Look each character up in `stoi`.",
                lambda text, stoi: [ord(c) for c in text],
            ),
            Mistake(
                "You built a new vocabulary from the text. Use the `stoi` that you were given.",
                lambda text, stoi: encode(text, build_vocab(text)),
            ),
        ],
        shortcuts=[CharTokenizer],
    ),
    Exercise(
        "decode",
        decode,
        [([1, 0], ITOS), ([1, 0, 2, 2, 3], ITOS), ([], ITOS), ([0, 1, 0], {1: "a", 0: " "})],
        [
            Mistake(
                'You returned a list of characters. Make it one string with `"".join(...)`.',
                lambda ids, itos: [itos[i] for i in ids],
            ),
            Mistake(
                'You put spaces between the characters. Join with the empty string, `""`.',
                lambda ids, itos: " ".join(itos[i] for i in ids),
            ),
            Mistake(
                "You returned inside the loop, after the first character.",
                lambda ids, itos: itos[ids[0]] if ids else None,
            ),
        ],
        shortcuts=[CharTokenizer],
    ),
]

PREDICTIONS = [
    Prediction(
        "id_of_l",
        build_vocab("hello")["l"],
        "The different characters, sorted, are `e h l o`, and counting starts at 0.",
    ),
    Prediction(
        "unseen",
        "error",
        "To a tokenizer, `H` has nothing to do with `h`. It has no id, so you get a KeyError.",
        ["the same ids", "a new id", "error"],
    ),
    Prediction(
        "naive_bytes",
        len("naïve".encode()),
        "Four plain letters take one byte each, and `ï` takes two.",
    ),
]
