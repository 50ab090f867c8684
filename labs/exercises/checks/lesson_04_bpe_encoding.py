"""Checks for lesson 04."""

from collections.abc import Callable, Sequence
from typing import Any

from labs.exercises.exercise import Exercise, Mistake, Prediction, Symptom
from labs.tokenizers import BPETokenizer, Tokenizer
from labs.tokenizers.textbook import apply_merges, merge

Pair = tuple[str, str]


def bpe_decode(ids: list[int], vocab: list[str]) -> str:
    return "".join(vocab[i] for i in ids)


def bpe_encode(text: str, merges: list[Pair], vocab: list[str]) -> list[int]:
    return _ids(apply_merges(text, merges), vocab)


def counterexample() -> tuple[str, Pair, Pair]:
    return "the", ("t", "h"), ("h", "e")


def byte_encode(text: str, merges: list[tuple[bytes, bytes]], vocab: list[bytes]) -> list[int]:
    return _ids(apply_merges([bytes([byte]) for byte in text.encode()], merges), vocab)


def byte_decode(ids: list[int], vocab: list[bytes]) -> str:
    return b"".join(vocab[i] for i in ids).decode(errors="replace")


def _ids(tokens: Sequence[Any], vocab: list[Any]) -> list[int]:
    stoi = {token: i for i, token in enumerate(vocab)}
    return [stoi[token] for token in tokens]


def _longest_match(text: str, merges: list[Pair], vocab: list[str]) -> list[int]:
    if not text:
        return []
    token = max((token for token in vocab if text.startswith(token)), key=len)
    return [vocab.index(token), *_longest_match(text[len(token) :], merges, vocab)]


def _leftmost_first(text: str, merges: list[Pair], vocab: list[str]) -> list[int]:
    tokens = list(text)
    while found := [p for p in zip(tokens, tokens[1:], strict=False) if p in merges]:
        tokens = merge(tokens, found[0])
    return _ids(tokens, vocab)


def _judge_example(function: Callable[[], Any]) -> str | None:
    """What an answer shows, in words, so that any valid one passes."""
    if (answer := function()) is None:
        return None
    try:
        text, (a, b), (c, d) = answer
        lengths = {len(char + "") for char in (a, b, c, d)}
        pairs = [(a, b), (c, d)]
        results = [apply_merges(list(text + ""), order) for order in (pairs, pairs[::-1])]
    except (TypeError, ValueError):
        return "something that is not a text and two pairs"
    if lengths != {1}:
        return "a merge whose parts are not single characters"
    if not (a + b in text and c + d in text):
        return "a merge that does not occur in the text"
    return f"{'the same' if results[0] == results[1] else 'different'} tokens in the two orders"


def _case(text: str, *merges: str) -> tuple[str, list[Pair], list[str]]:
    pairs = [(left, right) for left, right in (written.split("+") for written in merges)]
    return text, pairs, sorted(set(text + "".join(merges)) - {"+"}) + [a + b for a, b in pairs]


BYTES = [bytes([byte]) for byte in range(256)]
BYTE_MERGES = [(b"\xc3", b"\xa9"), (b"a", b"\xc3"), (b"f", b"\xc3\xa9")]
BYTE_VOCAB = BYTES + [left + right for left, right in BYTE_MERGES]
SHOWN_VOCAB = f"[...the 256 bytes..., {str(BYTE_VOCAB[256:])[1:]}"
CATS = ("a+t", "c+at", "h+at")

EXERCISES = [
    Exercise(
        "bpe_decode",
        bpe_decode,
        [([2, 0], ["a", "b", "ab"]), ([], ["a"]), ([2, 1, 1, 0], ["a", " ", "a "])],
        [
            Mistake(
                'You returned a list of tokens. Make it one string with `"".join(...)`.',
                lambda ids, vocab: [vocab[i] for i in ids],
            ),
            Mistake(
                "You put spaces between the tokens. In BPE, any spaces are inside the tokens "
                "already.",
                lambda ids, vocab: " ".join(vocab[i] for i in ids),
            ),
        ],
        shortcuts=[Tokenizer.decode],
    ),
    Exercise(
        "bpe_encode",
        bpe_encode,
        [
            _case("aba", "a+b"),
            _case("cats", *CATS),
            _case("abc", "b+c", "a+b"),
            _case("abc", "a+b", "b+c", "a+bc"),
            _case("", "a+b"),
            _case("that cat", *CATS),
        ],
        [
            Mistake(
                "You returned the tokens. Turn each into its position in `vocab`.",
                lambda text, merges, vocab: apply_merges(text, merges),
            ),
            Mistake(
                "No merge took effect. `merge` returns a new list, so keep it: `tokens = "
                "merge(...)`.",
                lambda text, merges, vocab: _ids(text, vocab),
            ),
            Mistake(
                "Only the last merge took effect. Give each merge the result of the one before.",
                lambda text, merges, vocab: bpe_encode(text, merges[-1:], vocab),
            ),
            Mistake(
                "You take the longest token that fits. Training did not, so replay its merges in "
                "order.",
                _longest_match,
            ),
            Mistake(
                "You merge the leftmost pair that you can. Take the merges in training order.",
                _leftmost_first,
            ),
        ],
        shortcuts=[apply_merges, BPETokenizer.encode],
    ),
    Exercise(
        "counterexample",
        counterexample,
        [()],
        [
            Mistake(
                "Your merges do not get in each other's way. Make both want the same character of "
                "the text.",
                lambda: ("abcd", ("a", "b"), ("c", "d")),
            ),
            Mistake(
                "One merge builds on the other. This time, each must join two single characters.",
                lambda: ("cat", ("a", "t"), ("c", "at")),
            ),
            Mistake(
                "A merge that never applies cannot make a difference. Both pairs must be in the "
                "text.",
                lambda: ("ab", ("a", "b"), ("b", "c")),
            ),
            Mistake(
                'Return three things, like this: `"abcd", ("a", "b"), ("c", "d")`.', lambda: "abc"
            ),
        ],
        observe=_judge_example,
    ),
    Exercise(
        "byte_encode",
        byte_encode,
        [(text, BYTE_MERGES, BYTE_VOCAB) for text in ("hi", "é", "café", "", "aü 改🎭")],
        [
            Mistake(
                "No merge took effect. Looping over bytes gives numbers: make each a token with "
                "`bytes([n])`, and keep what `merge` returns.",
                lambda text, merges, vocab: list(text.encode()),
            ),
            Mistake(
                "You returned the tokens. Turn each into its position in `vocab`.",
                lambda text, merges, vocab: [vocab[i] for i in byte_encode(text, merges, vocab)],
            ),
        ],
        symptoms=[
            Symptom(
                "`bytes(104)` is 104 zeros. One byte is `bytes([104])`.",
                lambda _, error: "\\x00\\x00" in str(error),
            ),
            Symptom(
                "Your tokens are numbers. Make each into bytes with `bytes([n])`.",
                lambda _, error: str(error).startswith("104"),
            ),
            Symptom(
                "One of your tokens is not in `vocab`. Start from single bytes, not from "
                "characters.",
                lambda _, error: isinstance(error, KeyError | ValueError),
            ),
        ],
        describe=lambda text, merges, vocab: f"byte_encode({text!r}, {merges}, {SHOWN_VOCAB})",
        shortcuts=[BPETokenizer.encode],
    ),
    Exercise(
        "byte_decode",
        byte_decode,
        [
            (ids, BYTE_VOCAB)
            for ids in ([104, 105], [195, 169], [99, 97, 258], [], [195], [257, 188, 255, 33])
        ],
        [
            Mistake(
                "You decode each token alone, which breaks a character that spans two. Join the "
                "bytes first.",
                lambda ids, vocab: "".join(vocab[i].decode(errors="replace") for i in ids),
            ),
            Mistake(
                "You decode each token alone, and part of a character cannot be decoded. Join the "
                "bytes first.",
                lambda ids, vocab: "".join(vocab[i].decode() for i in ids),
            ),
            Mistake(
                'Bytes that form no character still crash. Decode with `errors="replace"`.',
                lambda ids, vocab: b"".join(vocab[i] for i in ids).decode(),
            ),
            Mistake(
                "Only the first 256 ids are bytes. Look each id up in `vocab`.",
                lambda ids, vocab: bytes(ids).decode(errors="replace"),
            ),
            Mistake(
                "You returned bytes. Decode them into a string.",
                lambda ids, vocab: b"".join(vocab[i] for i in ids),
            ),
        ],
        describe=lambda ids, vocab: f"byte_decode({ids}, {SHOWN_VOCAB})",
        shortcuts=[Tokenizer.decode],
    ),
]

PREDICTIONS = [
    Prediction(
        "attach",
        len(bpe_encode(*_case("attach", *CATS))),
        "`a`+`t` gives `at t a c h`. No `c` or `h` stands before `at`, so that is all.",
    ),
    Prediction(
        "masks",
        len("🎭".encode()),
        "No merge that was learned from plain English involves these bytes, so each stays a token.",
    ),
    Prediction(
        "umbrella",
        sum(byte_decode([i], BYTES) == "\ufffd" for i in "☂".encode()),
        "None of the three bytes is a character by itself.",
    ),
]
