"""The worked lessons as linked pages and as slides. Both open from a disk, with no network."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from latex2mathml.converter import convert
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from labs.course import notebooks
from labs.course.pages import page
from labs.files import write_text
from labs.views.html import Html, join, tag

KEYS = Html("""<script>
addEventListener("keydown", event => {
  const step = {ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1}[event.key];
  if (step) { event.preventDefault(); scrollBy(0, step * innerHeight); }
});
</script>""")


class _Renderer(IPythonRenderer):
    """Formulas become MathML, which browsers draw without any script."""

    def inline_math(self, body: str) -> str:
        return convert(body)

    def block_math(self, body: str) -> str:
        return convert(body, display="block")


def _cell(cell: NotebookNode, exported: Sequence[str], suffix: str) -> Html:
    source = re.sub(r"(?m)^.*### (BEGIN|END) SOLUTION.*\n?", "", cell.source)
    if cell.cell_type == "code":
        code = Html(highlight(source, PythonLexer(), HtmlFormatter()))
        return join(code, map(_output, cell.outputs))

    def link(match: re.Match[str]) -> str:
        return f"[{match[1]}]({match[2]}{suffix})" if match[2] in exported else match[1]

    source = re.sub(r"\[([^\]]*)\]\((\w+)\.ipynb\)", link, source)
    return Html(MarkdownWithMath(renderer=_Renderer(escape=False)).render(source))


def _output(output: NotebookNode) -> Html:
    data = output.get("data", {})
    if "text/html" in data:  # the page has the stylesheet already
        return Html(re.sub(r"\A<style>.*?</style>", "", data["text/html"]))
    if "image/png" in data:
        picture = f"data:image/png;base64,{data['image/png']}"
        return Html(tag("img", src=picture, alt=data["text/plain"]).markup.removesuffix("</img>"))
    return tag("pre", output.get("text") or data.get("text/plain"))


def _slides(notebook: NotebookNode, exported: Sequence[str]) -> Html:
    slides: list[list[Html]] = []
    for cell in notebook.cells:
        kind = cell.metadata.get("slideshow", {}).get("slide_type", "-")
        if kind in ("slide", "subslide") or not slides:
            slides.append([])
        if kind not in ("skip", "notes"):
            slides[-1].append(_cell(cell, exported, ".slides.html"))
    name = notebooks.title(notebook)
    sections = [
        tag("section", tag("span", f"{name} · {number}/{len(slides)}", cls="where"), slide)
        for number, slide in enumerate(slides, start=1)
    ]
    return join(sections, KEYS)


def export(folder: Path, lessons: Sequence[str] = ()) -> Iterator[Path]:
    """Write a page and slides for each lesson, and an index. Yields each file."""
    chosen = {path.stem: notebooks.read(path) for path in notebooks.find_lessons(lessons)}
    names, files, entries = list(chosen), {}, []
    for name, notebook in chosen.items():
        title, slides = notebooks.title(notebook), tag("a", "slides", href=f"{name}.slides.html")
        menu = tag("nav", tag("a", "All lessons", href="index.html"), " · ", slides)
        cells = [_cell(cell, names, ".html") for cell in notebook.cells]
        files[f"{name}.html"] = page(title, [menu, cells])
        files[f"{name}.slides.html"] = page(title, _slides(notebook, names), "slides")
        entries.append(tag("p", tag("a", title, href=f"{name}.html"), " · ", slides))
    files["index.html"] = page("Tokens to Tiles", [tag("h1", "Tokens to Tiles"), entries])
    for name, text in files.items():
        write_text(folder / name, text)
        yield folder / name
