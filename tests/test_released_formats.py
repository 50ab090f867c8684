"""Files written by the first release. They must open in every later one: never regenerate them."""

from pathlib import Path

import pytest

from labs import lm
from labs.data import read_tokens
from labs.tokenizers import load_tokenizer

FOLDER = Path(__file__).with_name("fixtures") / "v1"


def test_tokenizers():
    assert load_tokenizer(FOLDER / "char.json").encode("hello") == [1, 0, 2, 2, 3]
    assert load_tokenizer(FOLDER / "bpe.json").encode("CAT hat<|endoftext|>", True) == [
        257,
        32,
        104,
        256,
        258,
    ]


def test_token_files():
    assert read_tokens(FOLDER / "narrow.bin").tolist() == [0, 1, 65_535]
    assert read_tokens(FOLDER / "wide.bin").tolist() == [0, 1, 65_536]


def test_checkpoint():
    assert lm.evaluate(
        *lm.load_checkpoint(FOLDER / "checkpoint"), "hello"
    ).nats_per_token == pytest.approx(0.34071, abs=1e-4)


def test_sweep_table():
    [row] = lm.read_sweep(FOLDER / "sweep.csv").to_dict("records")
    assert (row["name"], row["width"], row["parameters"], row["val_loss"]) == (
        "fixture",
        8,
        3208,
        3.806,
    )
