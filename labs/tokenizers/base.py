"""What every tokenizer has in common: a vocabulary, decoding, and the errors for bad text."""

import codecs
import hashlib
import operator
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator


class Tokenizer(ABC):
    """`vocab` maps each id to the UTF-8 bytes that it stands for."""

    vocab: dict[int, bytes]

    @property
    def vocab_size(self) -> int:
        """The highest id plus one: the number of rows that an embedding table needs."""
        return max(self.vocab) + 1

    @property
    def fingerprint(self) -> str:
        """Twelve hex digits that differ between any two vocabularies."""
        listing = b"".join(
            b"%d %s\n" % (i, t.hex().encode()) for i, t in sorted(self.vocab.items())
        )
        return hashlib.sha256(listing).hexdigest()[:12]

    @abstractmethod
    def encode(self, text: str) -> list[int]:
        """The ids of `text`."""

    def token_bytes(self, token_id: int) -> bytes:
        """The bytes of one token, which may be only part of a character."""
        try:
            return self.vocab[operator.index(token_id)]
        except (KeyError, TypeError):
            raise ValueError(
                f"No token has the id {token_id!r}. Ids are whole numbers, and this tokenizer's "
                f"highest is {self.vocab_size - 1}. Did another tokenizer make them?"
            ) from None

    def tokens(self, text: str) -> list[bytes]:
        """`text` cut into tokens."""
        return [self.vocab[token_id] for token_id in self.encode(text)]

    def decode_bytes(self, ids: Iterable[int]) -> bytes:
        """The bytes of these tokens, joined."""
        return b"".join(map(self.token_bytes, plain_ids(ids)))

    def decode(self, ids: Iterable[int]) -> str:
        """The text of these tokens. Bytes that form no character become U+FFFD."""
        return self.decode_bytes(ids).decode(errors="replace")

    def decode_stream(self, ids: Iterable[int]) -> Iterator[str]:
        """Yield text as ids arrive, holding bytes back until they complete a character."""
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        for token_id in plain_ids(ids):
            if text := decoder.decode(self.token_bytes(token_id)):
                yield text
        if text := decoder.decode(b"", final=True):
            yield text

    def __repr__(self) -> str:
        return f"{type(self).__name__}(vocab_size={self.vocab_size})"


def plain_ids(ids: Iterable[int]) -> Iterable[int]:
    """Python ints, from a list, an array or a tensor."""
    ids = ids.tolist() if hasattr(ids, "tolist") else ids
    if not isinstance(ids, Iterable):
        raise ValueError(f"Expected a list of ids, not {ids!r}. For one id, write [{ids!r}].")
    return ids


def utf8(text: str) -> bytes:
    """The UTF-8 bytes of `text`. Every path checks its text here, so all give the same error."""
    if not isinstance(text, str):
        raise ValueError(
            f"Expected text (a str), not {type(text).__name__}. Open files with read_text(path)."
        )
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        raise ValueError(
            f"The text has a lone surrogate, U+{ord(text[error.start]):04X}, at position "
            f"{error.start}. That is not a character, and UTF-8 cannot hold it. Remove it with "
            "text.encode('utf-8', 'replace').decode()."
        ) from None


def nothing_to_train_on() -> ValueError:
    """The error for an empty training text."""
    return ValueError("The training text is empty. A tokenizer needs some text to learn from.")


def unseen_character(char: str, position: int) -> ValueError:
    """The error for a character that the alphabet lacks."""
    return ValueError(
        f"{char!r} (U+{ord(char):04X}), at position {position}, is not in this tokenizer's "
        "alphabet. Train on text that contains it, or use BPETokenizer with alphabet='bytes'."
    )
