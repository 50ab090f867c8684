"""One token for each character."""

from collections.abc import Iterable
from typing import Self

from labs.files import PathLike
from labs.tokenizers import hf_format
from labs.tokenizers.base import Tokenizer, nothing_to_train_on, unseen_character, utf8
from labs.tokenizers.spec import Spec


class CharTokenizer(Tokenizer):
    """`stoi` maps a character to its id, and `itos` maps it back."""

    def __init__(self, chars: Iterable[str]) -> None:
        self.itos = dict(enumerate(chars))
        self.stoi = {char: i for i, char in self.itos.items()}
        self.vocab = {i: utf8(char) for i, char in self.itos.items()}

    @classmethod
    def train(cls, text: str) -> Self:
        """Number the distinct characters of `text`, in sorted order."""
        if not utf8(text):
            raise nothing_to_train_on()
        return cls(sorted(set(text)))

    def encode(self, text: str) -> list[int]:
        utf8(text)
        try:
            return [self.stoi[char] for char in text]
        except KeyError as error:
            raise unseen_character(error.args[0], text.index(error.args[0])) from None

    def save(self, path: PathLike) -> None:
        """Write a Hugging Face `tokenizer.json`."""
        hf_format.write(path, Spec(self.vocab, [], "chars", lookup_only=True))
