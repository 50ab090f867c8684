"""From a batch of texts to ids: split, encode each distinct piece once, and put them back."""

import re
from collections.abc import Sequence

import numpy as np

from labs.tokenizers.base import unseen_character
from labs.tokenizers.batches import code_points, cut_into_pieces
from labs.tokenizers.engine import Array
from labs.tokenizers.engine.distinct import distinct, expand
from labs.tokenizers.engine.encode import apply_merges, rank_table
from labs.tokenizers.spec import Spec
from labs.tokenizers.splitting import normalize_text

UNSEEN = -1


class Encoder:
    """A tokenizer's tables, in the form that the engine reads. Threads can share one."""

    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self.table = rank_table(np.array(spec.merges, np.int64).reshape(-1, 2))
        self.made = np.array(spec.merged_ids(), np.int32)
        symbol_ids = {
            symbols[0]: i
            for i, token in spec.vocab.items()
            if len(token) <= 4 and len(symbols := self._symbols(token)) == 1
        }
        # One more row than needed, for every symbol above the highest known one.
        self.symbol_ids = np.full(max(symbol_ids, default=0) + 2, UNSEEN, np.int32)
        self.symbol_ids[list(symbol_ids)] = list(symbol_ids.values())
        longest_first = sorted(spec.special_tokens, key=len, reverse=True)
        self.special = re.compile(f"({'|'.join(map(re.escape, longest_first))})")

    def _symbols(self, token: bytes) -> Sequence[int]:
        return token if self.spec.alphabet == "bytes" else [ord(char) for char in token.decode()]

    def encode(self, texts: Sequence[str], allow_special: bool) -> tuple[Array, Array]:
        """The ids of all the texts, and where each text's ids end."""
        if not (allow_special and self.spec.special_tokens):
            return self._encode_ordinary(texts, texts)
        # Splitting on a group alternates ordinary text with the special tokens that it found.
        stretches = [self.special.split(text) for text in texts]
        ids, ends = self._encode_ordinary([s for each in stretches for s in each[::2]], texts)
        specials = [self.spec.special_tokens[s] for each in stretches for s in each[1::2]]
        found = np.array([len(each) // 2 for each in stretches])
        last = np.cumsum(found + 1) - 1
        return np.insert(ids, np.delete(ends, last), specials), ends[last] + np.cumsum(found)

    def _encode_ordinary(self, texts: Sequence[str], whole: Sequence[str]) -> tuple[Array, Array]:
        data, piece_ends, text_ends = cut_into_pieces(texts, self.spec.split, self.spec.normalize)
        symbols, ends, which = distinct(data, piece_ends)
        if self.spec.alphabet == "chars":
            symbols, ends = code_points(symbols, ends)
        symbol_ids = self.symbol_ids.take(symbols, mode="clip")
        if (symbol_ids == UNSEEN).any():
            raise self._unseen(int(symbols[np.argmax(symbol_ids == UNSEEN)]), whole)
        ids, id_ends = expand(*apply_merges(symbol_ids, ends, self.table, self.made), which)
        return ids, np.append(0, id_ends)[np.searchsorted(piece_ends, text_ends, "right")]

    def _unseen(self, symbol: int, texts: Sequence[str]) -> ValueError:
        """Point at the first character that is, or is normalised into, the unknown symbol."""
        for text in texts:
            culprits = [
                char
                for char in set(text)
                if symbol in self._symbols(normalize_text(char, self.spec.normalize).encode())
            ]
            if culprits:
                position = min(map(text.index, culprits))
                return unseen_character(text[position], position)
        # Normalisation composed it from several characters.
        normalized = normalize_text("".join(texts), self.spec.normalize)
        position = next(i for i, c in enumerate(normalized) if symbol in self._symbols(c.encode()))
        return unseen_character(normalized[position], position)


def unreachable_token(spec: Spec) -> bytes | None:
    """A token of a byte-level vocabulary that the merges do not make from its own bytes."""
    encoder = Encoder(spec)
    tokens = list(spec.vocab.values())
    symbols = encoder.symbol_ids.take(np.frombuffer(b"".join(tokens), np.uint8), mode="clip")
    ends = np.cumsum([len(token) for token in tokens], dtype=np.int64)
    _, id_ends = apply_merges(symbols, ends, encoder.table, encoder.made)
    several = np.flatnonzero(np.diff(id_ends, prepend=0) > 1)
    return tokens[several[0]] if len(several) else None
