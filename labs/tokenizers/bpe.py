"""Byte-pair encoding, from training to export. The work is done by the compiled engine."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from labs._checks import whole_number
from labs.files import PathLike
from labs.ids import id_type
from labs.tokenizers import hf_format
from labs.tokenizers.base import Tokenizer, utf8
from labs.tokenizers.batches import Part, Texts, batched, in_threads, parts_of
from labs.tokenizers.encoding import Encoder
from labs.tokenizers.engine import Array
from labs.tokenizers.spec import MAX_VOCAB_SIZE, Spec
from labs.tokenizers.splitting import checked_normalize, checked_split, normalize_text
from labs.tokenizers.tiktoken_export import to_tiktoken
from labs.tokenizers.training import count_pieces, learn_vocab

if TYPE_CHECKING:
    import tiktoken


class BPETokenizer(Tokenizer):
    """Make one with `train` or `load_tokenizer`.

    >>> bpe = BPETokenizer.train("low lower lowest", 2)
    >>> bpe.tokens("slow")
    [b's', b'low']
    """

    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self.merges = spec.merges
        self.alphabet = spec.alphabet
        self.split = spec.split
        self.normalize = spec.normalize
        self.special_tokens = spec.special_tokens
        self.vocab = spec.vocab | {i: text.encode() for text, i in spec.special_tokens.items()}

    @classmethod
    def train(
        cls,
        text_or_texts: Texts,
        num_merges: int,
        *,
        alphabet: str = "bytes",
        split: str | None = None,
        normalize: str | Iterable[str] = (),
        special_tokens: str | Iterable[str] = (),
        extra_chars: str = "",
    ) -> Self:
        """Learn up to `num_merges` merges from one text, or from a stream of documents.

        `extra_chars` join a character alphabet without being trained on.
        """
        if whole_number("num_merges", num_merges) > MAX_VOCAB_SIZE // 2:
            raise ValueError(f"num_merges is limited to {MAX_VOCAB_SIZE // 2:,}. Ask for fewer.")
        if alphabet not in ("bytes", "chars"):
            raise ValueError(f"alphabet must be 'bytes' or 'chars', not {alphabet!r}.")
        split, normalize = checked_split(split), checked_normalize(normalize)
        specials = [special_tokens] if isinstance(special_tokens, str) else list(special_tokens)
        if not all(map(utf8, specials)) or len(set(specials)) < len(specials):
            raise ValueError(f"special_tokens must all differ, and none be empty: {specials}.")

        pieces = count_pieces(text_or_texts, split, normalize)
        extra_chars = normalize_text(extra_chars, normalize)
        vocab, merges = learn_vocab(pieces, int(num_merges), alphabet, extra_chars)
        special_ids = {text: len(vocab) + i for i, text in enumerate(specials)}
        spec = Spec(vocab, merges, alphabet, split, normalize, special_ids)
        hf_format.check_special_tokens(spec)
        return cls(spec)

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self.spec)

    def encode(self, text: str, allow_special: bool = False) -> list[int]:
        """The ids of `text`. A special token's spelling is ordinary text, unless you allow it."""
        utf8(text)
        return self.encode_array(text, allow_special).tolist()

    def encode_array(self, text_or_texts: Texts, allow_special: bool = False) -> Array:
        """The ids of one text or many, as one flat array of uint16, or uint32 if need be."""
        dtype = id_type(self.vocab_size)
        batches = self.encode_stream(text_or_texts, allow_special)
        return np.concatenate([np.empty(0, dtype), *(ids.astype(dtype) for ids, _ in batches)])

    def encode_stream(
        self, text_or_texts: Texts, allow_special: bool = False
    ) -> Iterator[tuple[Array, Array]]:
        """Yield ids a batch at a time, each with the positions in it at which a document ends."""
        encoder = self._encoder

        def encode(batch: list[Part]) -> tuple[Array, Array]:
            ids, ends = encoder.encode([text for text, _ in batch], allow_special)
            return ids, ends[[is_last for _, is_last in batch]]

        keep_whole: Sequence[str] = list(self.special_tokens) if allow_special else ()
        # An alphabet with gaps can fail, and the error should give a position in the document.
        cut_by = self.split if self.alphabet == "bytes" else None
        return in_threads(encode, batched(parts_of(text_or_texts, cut_by, keep_whole)))

    def truncated(self, num_merges: int) -> Self:
        """The tokenizer that training would have given, had it stopped after `num_merges`."""
        if whole_number("num_merges", num_merges) > len(self.merges):
            raise ValueError(f"This tokenizer has {len(self.merges)} merges, not {num_merges}.")
        made = self.spec.merged_ids()
        dropped = set(made[num_merges:]) - set(made[:num_merges])
        if not dropped:
            return type(self)(replace(self.spec, merges=self.merges[:num_merges]))
        vocab = {i: token for i, token in self.spec.vocab.items() if i not in dropped}
        merges = [pair for pair in self.merges[:num_merges] if dropped.isdisjoint(pair)]
        top = max(vocab)
        later = [text for text, i in self.special_tokens.items() if i > top]
        specials = self.special_tokens | {text: top + 1 + i for i, text in enumerate(later)}
        return type(self)(replace(self.spec, vocab=vocab, merges=merges, special_tokens=specials))

    def save(self, path: PathLike) -> None:
        """Write a Hugging Face `tokenizer.json`."""
        hf_format.write(path, self.spec)

    def to_tiktoken(self) -> "tiktoken.Encoding":
        """The same tokenizer in tiktoken, or a ValueError if the ids could differ there."""
        return to_tiktoken(self.spec)

    def __repr__(self) -> str:
        return (
            f"BPETokenizer(vocab_size={self.vocab_size}, merges={len(self.merges)}, "
            f"alphabet={self.alphabet!r}, split={self.split!r})"
        )
