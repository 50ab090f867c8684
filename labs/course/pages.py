"""A whole HTML page that needs no network."""

from pathlib import Path

from pygments.formatters import HtmlFormatter

from labs.views.html import Child, Html, stylesheet, tag


def page(title: str, body: Child, kind: str = "page") -> str:
    """A document with the course's styles. `kind` is "page" or "slides"."""
    own = Path(__file__).with_name("pages.css").read_text("utf-8")
    css = own + stylesheet() + HtmlFormatter().get_style_defs(".highlight")
    meta = Html('<meta charset="utf-8"><meta name="viewport" content="width=device-width">')
    head = tag("head", meta, tag("title", title), tag("style", Html(css)))
    return "<!doctype html>\n" + tag("html", head, tag("body", body), lang="en", cls=kind).markup
