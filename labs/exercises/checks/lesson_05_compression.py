"""Checks for lesson 05."""

import math

from labs.exercises.exercise import Exercise, Mistake, Prediction
from labs.tokenizers import BPETokenizer
from labs.tokenizers.compression import (
    chars_per_token,
    compression_table,
    embedding_parameters,
    fixed_width_bits_per_char,
)

BPE = BPETokenizer.train("the cat, the hat, the café", 5, alphabet="chars")

EXERCISES = [
    Exercise(
        "chars_per_token",
        chars_per_token,
        [(BPE, text) for text in ("the cat", "c", "the hat, the cat", "the café")],
        [
            Mistake(
                "This is tokens per character. Turn it upside down.",
                lambda bpe, text: 1 / chars_per_token(bpe, text),
            ),
            Mistake(
                "`//` rounds down. Divide with `/`.",
                lambda bpe, text: int(chars_per_token(bpe, text)),
            ),
            Mistake(
                "You counted bytes. Characters are `len(text)`.",
                lambda bpe, text: len(text.encode()) / len(bpe.encode(text)),
            ),
        ],
    ),
    Exercise(
        "compression_table",
        compression_table,
        [(BPE, "the cat", [1]), (BPE, "the hat, the cat", [0, 2, 5]), (BPE, "the", [])],
        [
            Mistake(
                "You encode with all the merges every time. Encode with `bpe.truncated(n)`.",
                lambda bpe, text, counts: [
                    (n, size, len(bpe.encode(text)), chars_per_token(bpe, text))
                    for n, size, _, _ in compression_table(bpe, text, counts)
                ],
            ),
            Mistake(
                "The vocabulary size is that of the full tokenizer. Take it from the truncated "
                "one.",
                lambda bpe, text, counts: [
                    (n, bpe.vocab_size, *rest)
                    for n, _, *rest in compression_table(bpe, text, counts)
                ],
            ),
            Mistake(
                "The vocabulary is the alphabet as well as the merges. Use `vocab_size`.",
                lambda bpe, text, counts: [
                    (n, n, *rest) for n, _, *rest in compression_table(bpe, text, counts)
                ],
            ),
        ],
    ),
    Exercise(
        "embedding_parameters",
        embedding_parameters,
        [(10, 4, False), (10, 4, True), (65, 3, False), (50_000, 512, True)],
        [
            Mistake(
                "Unless they are tied, the output layer is a second table of the same size.",
                lambda size, width, tied: size * width,
            ),
            Mistake(
                "When they are tied, there is only one table.",
                lambda size, width, tied: 2 * size * width,
            ),
            Mistake(
                "It is the other way round: tied means one table.",
                lambda size, width, tied: embedding_parameters(size, width, not tied),
            ),
        ],
    ),
    Exercise(
        "fixed_width_bits_per_char",
        fixed_width_bits_per_char,
        [(5, 10, 20), (4, 10, 20), (65, 7, 7), (256, 3, 9), (257, 3, 9)],
        [
            Mistake(
                "An id takes a whole number of bits. Round the logarithm up, before you multiply.",
                lambda size, tokens, chars: math.log2(size) * tokens / chars,
            ),
            Mistake(
                "You rounded down, and then the bits cannot tell all the ids apart. Use "
                "`math.ceil`.",
                lambda size, tokens, chars: int(math.log2(size)) * tokens / chars,
            ),
            Mistake(
                "At a power of two you use a bit too many: 4 ids fit in 2 bits.",
                lambda size, tokens, chars: size.bit_length() * tokens / chars,
            ),
            Mistake(
                "`math.log` is the natural logarithm. Bits need `math.log2`.",
                lambda size, tokens, chars: math.ceil(math.log(size)) * tokens / chars,
            ),
            Mistake(
                "`//` rounds the result down. Divide with `/`.",
                lambda *case: int(fixed_width_bits_per_char(*case)),
            ),
            Mistake(
                "These are bits per token. Multiply by the tokens, and divide by the characters.",
                lambda size, tokens, chars: math.ceil(math.log2(size)),
            ),
            Mistake(
                "Round up the bits for one id, and not the final result.",
                lambda size, tokens, chars: math.ceil(math.log2(size) * tokens / chars),
            ),
        ],
    ),
]

PREDICTIONS = [
    Prediction(
        "cats_ratio",
        round(33 / 23, 1),
        "Ten uses of that one merge leave 23 tokens, and 33 / 23 is about 1.43.",
        tolerance=0.05,
    ),
    Prediction(
        "japanese",
        round(1 / 3, 2),
        "No English merge applies, so each character stays three tokens.",
        tolerance=0.035,
    ),
]
