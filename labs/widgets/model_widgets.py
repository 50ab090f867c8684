"""Your text inside a model: as vectors, and as surprise."""

import math
from collections.abc import Callable, Mapping

import torch
from torch import Tensor

from labs.lm.embeddings import add_positions, embed
from labs.lm.evaluation import token_losses
from labs.lm.gpt import GPT
from labs.tokenizers import Tokenizer
from labs.views.blocks import note, section, soft
from labs.views.html import Html, join, tag
from labs.views.model_views import surprise, vectors
from labs.views.token_views import chip, count, flow
from labs.widgets.panel import MAX_CHARS, Panel, slider, text_box

# Reading this many tokens times this many parameters takes a laptop about 20 ms.
WORK_PER_KEYSTROKE = 550_000_000


def alphabet_of(tokenizer: Tokenizer) -> set[str] | None:
    """The characters that a tokenizer can read, or None if it reads them all."""
    if getattr(tokenizer, "alphabet", "chars") == "bytes":
        return None
    return set(b"".join(tokenizer.vocab.values()).decode())


class EmbeddingExplorer(Panel):
    """Follows one token from the text to its id, its row, and its sum with a position."""

    def __init__(
        self,
        model: GPT,
        tokenizer: Tokenizer,
        text: str = "the king and the queen and the king",
        embed: Callable[[Tensor, Tensor], Tensor] = embed,
        add_positions: Callable[[Tensor, Tensor], Tensor] = add_positions,
    ) -> None:
        self.tokenizer, self.alphabet = tokenizer, alphabet_of(tokenizer)
        self.embed, self.add_positions = embed, add_positions
        self.table = model.token_embedding.weight.detach()
        self.positions = model.position_embedding.weight.detach()
        self.text = text_box(text, rows=1)
        self.position = slider("Position", 0, 0, 0)
        super().__init__(self.text, self.position)

    def view(self) -> Html:
        ids = self.tokenizer.encode(self.text_of(self.text, self.alphabet))
        if len(ids) > len(self.positions):
            ids = ids[: len(self.positions)]
            self.notices.append(
                note(f"The position table ends after {len(ids)} tokens.", tone="warn")
            )
        if not ids:
            return note("Type some text.")
        self.position.max = len(ids) - 1
        at, tokens = self.position.value, [self.tokenizer.vocab[i] for i in ids]
        rows = self.embed(torch.tensor([ids]), self.table)
        total = self.add_positions(rows, self.positions)
        boxes = [chip(t, "last" if i == at else "plain", ids[i]) for i, t in enumerate(tokens)]
        named = {
            f"Row {ids[at]} of the token table": rows[0, at],
            f"+ row {at} of the position table": self.positions[at],
            "= what the model receives": total[0, at],
        }
        return join(
            flow(tokens, boxes),
            tag(
                "p", "The token ", chip(tokens[at], "last"), f" has id {ids[at]} and position {at}."
            ),
            vectors(named),
        )


class SurpriseMeter(Panel):
    """A text coloured by each model's surprise. `models` maps a name to (model, tokenizer)."""

    def __init__(self, models: Mapping[str, tuple[GPT, Tokenizer]], text: str) -> None:
        self.models = models
        alphabets = [a for _, tokenizer in models.values() if (a := alphabet_of(tokenizer))]
        self.alphabet = set.intersection(*alphabets) if alphabets else None
        parameters = sum(model.count_parameters() for model, _ in models.values())
        self.limit = max(100, min(MAX_CHARS, round(WORK_PER_KEYSTROKE // parameters, -2)))
        self.text = text_box(text)
        super().__init__(self.text)

    def view(self) -> Html:
        if not (text := self.text_of(self.text, self.alphabet, self.limit)):
            return note("Type some text.")
        rows = []
        for name, (model, tokenizer) in self.models.items():
            # The first token needs something before it, so that all models pay for the same text.
            start = "\n" if self.alphabet is None or "\n" in self.alphabet else min(self.alphabet)
            ids = tokenizer.encode(text)
            nats = token_losses(model, tokenizer.encode(start) + ids, overlap=0)
            bits = (nats / math.log(2)).tolist()
            total = f"{sum(bits):.1f} bits"
            detail = (
                f" · {count(len(ids), 'token')} · {sum(bits) / len(text):.2f} bits per character"
            )
            tokens = [tokenizer.vocab[i] for i in ids]
            rows.append(section([f"{name}: {total}", soft(detail)], surprise(tokens, bits)))
        return join(
            rows,
            tag("p", soft("Under each token is its cost in bits. More colour is more surprise.")),
        )
