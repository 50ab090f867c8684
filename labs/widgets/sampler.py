"""The next-token distribution through each filter, and a button that draws from it."""

from collections.abc import Callable

import torch
from torch import Tensor

from labs.lm import sampling
from labs.lm.evaluation import evaluating
from labs.lm.gpt import GPT
from labs.tokenizers import Tokenizer
from labs.views.blocks import note, passage, section
from labs.views.html import Html, join, tag
from labs.views.model_views import probabilities
from labs.views.token_views import chip
from labs.widgets.model_widgets import alphabet_of
from labs.widgets.panel import Panel, button, slider, text_box

SHOWN_CHARS = 400


class Sampler(Panel):
    """Drawn tokens are kept as ids, so the model continues from exactly what it wrote."""

    def __init__(
        self,
        model: GPT,
        tokenizer: Tokenizer,
        prompt: str = "ROMEO:\n",
        apply_temperature: Callable[[Tensor, float], Tensor] = sampling.apply_temperature,
        top_k_filter: Callable[[Tensor, int], Tensor] = sampling.top_k_filter,
        top_p_filter: Callable[[Tensor, float], Tensor] = sampling.top_p_filter,
    ) -> None:
        self.model, self.tokenizer, self.alphabet = model, tokenizer, alphabet_of(tokenizer)
        self.filters = apply_temperature, top_k_filter, top_p_filter
        self.generator = torch.Generator().manual_seed(0)
        self.drawn: list[tuple[int, float]] = []  # each id, and the chance that it had
        self.probs: Tensor | None = None
        self.text = text_box(prompt, "Prompt")
        self.temperature = slider("Temperature", 0.8, 0, 3, 0.05)
        self.top_k = slider("Top-k", 8, 0, 50)
        self.top_p = slider("Top-p", 0.9, 0.05, 1, 0.05)
        self.min_p = slider("Min-p", 0, 0, 1, 0.01)
        self.draw = button("Draw the next token", self.draw_token, primary=True)
        self.undo = button("Undo", lambda: self.keep(len(self.drawn) - 1))
        self.reset = button("Start again", lambda: self.keep(0))
        self.text.observe(lambda change: self.drawn.clear(), "value")
        settings = [self.temperature, self.top_k, self.top_p, self.min_p]
        super().__init__(self.text, settings, [self.draw, self.undo, self.reset])

    def draw_token(self) -> None:
        if self.probs is not None:
            token = int(torch.multinomial(self.probs, 1, generator=self.generator))
            self.drawn.append((token, float(self.probs[token])))
            self.refresh()

    def keep(self, count: int) -> None:
        del self.drawn[max(0, count) :]
        self.refresh()

    def view(self) -> Html:
        prompt, drawn = self.text_of(self.text, self.alphabet), [i for i, _ in self.drawn]
        ids = self.tokenizer.encode(prompt) + drawn
        self.probs, self.draw.disabled, self.undo.disabled = None, not ids, not drawn
        if not ids:
            return note("Type a prompt. The model needs at least one token to continue from.")
        with evaluating(self.model):
            logits = self.model(torch.tensor([ids[-self.model.block_size :]]))[0, -1]
        apply_temperature, top_k_filter, top_p_filter = self.filters
        stages = {"Model": logits.softmax(-1)}
        stages["Temperature"] = probs = apply_temperature(logits, self.temperature.value)
        stages["Top-k"] = probs = top_k_filter(probs, self.top_k.value)
        stages["Top-p"] = probs = top_p_filter(probs, self.top_p.value)
        stages["Min-p"] = self.probs = sampling.min_p_filter(probs, self.min_p.value)

        latest = None
        if self.drawn:
            token, chance = self.drawn[-1]
            latest = note(
                "Drew ",
                chip(self.tokenizer.vocab[token], "last"),
                f", which had a chance of {chance:.1%}.",
            )
        written = passage(prompt[-SHOWN_CHARS:], tag("mark", self.tokenizer.decode(drawn)), "▏")
        return join(
            section("The text so far", written),
            latest,
            section(
                "The next token's chances, after each step in turn",
                probabilities(self.tokenizer.vocab, stages),
            ),
        )
