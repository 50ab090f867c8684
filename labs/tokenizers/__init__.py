"""Tokenizers: characters, words and byte-pair encoding (BPE).

`textbook` is BPE as the lessons write it. `BPETokenizer` gives the same results from `engine`.
"""

from labs.ids import END_OF_TEXT
from labs.tokenizers.base import Tokenizer
from labs.tokenizers.batches import split_text
from labs.tokenizers.bpe import BPETokenizer
from labs.tokenizers.char import CharTokenizer
from labs.tokenizers.loading import load_gpt2, load_tokenizer
from labs.tokenizers.splitting import PATTERNS, normalize_text
from labs.tokenizers.word import WordTokenizer

__all__ = [
    "END_OF_TEXT",
    "PATTERNS",
    "BPETokenizer",
    "CharTokenizer",
    "Tokenizer",
    "WordTokenizer",
    "load_gpt2",
    "load_tokenizer",
    "normalize_text",
    "split_text",
]
