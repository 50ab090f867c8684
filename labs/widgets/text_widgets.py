"""Type a text, and see its tokens."""

from collections.abc import Callable, Mapping, Sequence

from labs.tokenizers.char import build_vocab, encode
from labs.views.html import Html
from labs.views.token_views import Token, linked_characters, token_rows
from labs.widgets.panel import Panel, text_box


class CharacterExplorer(Panel):
    """A character tokenizer built from whatever is typed."""

    def __init__(
        self,
        text: str = "to be, or not to be",
        build_vocab: Callable[[str], Mapping[str, int]] = build_vocab,
        encode: Callable[[str, Mapping[str, int]], Sequence[int]] = encode,
    ) -> None:
        self.build_vocab, self.encode = build_vocab, encode
        self.text = text_box(text)
        super().__init__(self.text)

    def view(self) -> Html:
        text = self.text_of(self.text)
        stoi = self.build_vocab(text)
        return linked_characters(text, self.encode(text, stoi), stoi)


class TokenizerGallery(Panel):
    """One text under several tokenizers. Each is a function from text to tokens."""

    def __init__(self, text: str, cutters: Mapping[str, Callable[[str], Sequence[Token]]]) -> None:
        self.cutters = cutters
        self.text = text_box(text)
        super().__init__(self.text)

    def view(self) -> Html:
        text = self.text_of(self.text)
        return token_rows({name: cut(text) for name, cut in self.cutters.items()})
