"""What all widgets share: controls above, one HTML view below, and errors that can be seen."""

from collections.abc import Callable, Container
from typing import Any

import ipywidgets as ipw

from labs.views.blocks import note
from labs.views.html import Html, join, stylesheet
from labs.views.token_views import chip

MAX_CHARS = 2000
LABEL = {"description_width": "6.5em"}


class Panel(ipw.VBox):
    """Subclasses make their controls, call `__init__` with rows of them, and define `view`."""

    def __init__(self, *rows: ipw.Widget | list[ipw.Widget]) -> None:
        self.output = ipw.HTML()
        self.error: Exception | None = None
        self.notices: list[Html] = []
        lines = [row if isinstance(row, list) else [row] for row in rows]
        wrapping = {"flex_flow": "row wrap", "overflow": "visible"}
        # The stylesheet is sent once, not with every change of the view.
        style = ipw.HTML(f"<style>{stylesheet()}</style>", layout={"display": "none"})
        super().__init__([style, *(ipw.Box(line, layout=wrapping) for line in lines), self.output])
        self.add_class("t2t-panel")
        self.refresh()
        if self.error:
            raise self.error
        for line in lines:
            for control in line:
                if control.has_trait("value"):
                    control.observe(self.refresh, "value")

    def view(self) -> Html:
        """What to show for the controls as they are now."""
        raise NotImplementedError

    def refresh(self, change: object = None) -> None:
        """Redraw. ipywidgets would swallow an error, so we show it."""
        self.error, self.notices = None, []
        try:
            view = self.view()
        except Exception as error:
            self.error, view = error, note(f"{type(error).__name__}: {error}", tone="bad")
        self.still = join(self.notices, view)
        self.output.value = self.still.styled_elsewhere()

    def text_of(
        self, control: ipw.Widget, alphabet: Container[str] | None = None, limit: int = MAX_CHARS
    ) -> str:
        """What the user typed, cut to `limit` and to the `alphabet`, with a notice if need be."""
        text = control.value[:limit].encode(errors="replace").decode()
        if len(control.value) > limit:
            cut = f"Showing the first {limit:,} of {len(control.value):,} characters."
            self.notices.append(note(cut, " For long texts, use `labs encode`.", tone="warn"))
        unknown = [c for c in dict.fromkeys(text) if alphabet is not None and c not in alphabet]
        if unknown:
            boxes = [join(chip(char, "unknown"), " ") for char in unknown[:30]]
            self.notices.append(
                note("Left out, because the model cannot read them: ", boxes, tone="warn")
            )
        return text.translate(dict.fromkeys(map(ord, unknown)))

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        """Where widgets cannot run, such as on GitHub and in slides, the view shows as a still."""
        bundle = super()._repr_mimebundle_(**kwargs)
        return bundle | {"text/html": self.still._repr_html_(), "text/plain": type(self).__name__}

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


def text_box(value: str, label: str = "Text", rows: int = 2) -> ipw.Textarea:
    """A box to type in, as wide as the panel."""
    layout = {"width": "98%", "max_width": "60em"}
    return ipw.Textarea(value, description=label, rows=rows, style=LABEL, layout=layout)


def slider(label: str, value: float, low: float, high: float, step: float = 1) -> ipw.Widget:
    """A slider over whole numbers or, if `step` is a fraction, over fractions."""
    kind = ipw.IntSlider if step % 1 == 0 else ipw.FloatSlider
    crowded = (high - low) / step > 100  # on a short track, most values could not be reached
    layout = {"width": "98%" if crowded else "25em", "max_width": "98%"}
    return kind(value, min=low, max=high, step=step, description=label, style=LABEL, layout=layout)


def menu(label: str, options: Any) -> ipw.Dropdown:
    """A drop-down list."""
    layout = {"width": "25em", "max_width": "98%"}
    return ipw.Dropdown(options=options, description=label, style=LABEL, layout=layout)


def button(label: str, action: Callable[[], None], primary: bool = False) -> ipw.Button:
    """A button that calls `action`."""
    made = ipw.Button(description=label, button_style="primary" * primary, layout={"width": "auto"})
    made.on_click(lambda _: action())
    return made
