"""Matplotlib figures in the course's one style. They are white in both themes, like a page."""

import base64
import io
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter
from matplotlib.transforms import Bbox
from numpy.typing import ArrayLike, NDArray

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
PALETTE = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]
DASHES = ["-", "--", "-.", ":"]
MARKERS = "os^DvPX"
DPI = 120
SIDES = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)]

Series = Mapping[str, tuple[ArrayLike, ArrayLike]]


class Plot(Figure):
    """A figure that displays itself without pyplot, and whose title is its text alternative."""

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        png = io.BytesIO()
        self.savefig(png, format="png", dpi=DPI, facecolor="white")
        data = {"image/png": base64.b64encode(png.getvalue()).decode(), "text/plain": repr(self)}
        return data, {"image/png": {"width": int(self.get_figwidth() * 96), "alt": repr(self)}}

    def __repr__(self) -> str:
        return "Figure: " + " ".join(self.axes[0].get_title("left").split())


def _axes(title: str, x: str, y: str, height: float = 3.9) -> tuple[Plot, Axes]:
    plot = Plot(figsize=(7.2, height), layout="constrained")
    axes = plot.add_subplot(xlabel=x, ylabel=y, axisbelow=True)
    axes.set_title(textwrap.fill(title, 62), loc="left", fontsize=11, fontweight="bold")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e6e6e6")
    return plot, axes


def line_plot(
    title: str,
    x: str,
    y: str,
    lines: Series | None = None,
    points: Series | None = None,
    marks: Mapping[str, float] | None = None,
    log: str = "",
    y_range: tuple[float | None, float | None] = (None, None),
) -> Plot:
    """`lines` and `points` map a name to (xs, ys). `marks` are vertical lines.

    `log` names the logarithmic axes: "x", "y" or "xy".
    """
    plot, axes = _axes(title, x, y)
    colours = cycle(PALETTE)
    for (name, (xs, ys)), dash in zip((lines or {}).items(), cycle(DASHES)):
        axes.plot(xs, ys, linestyle=dash, color=next(colours), label=name)
    for (name, (xs, ys)), marker in zip((points or {}).items(), cycle(MARKERS)):
        axes.plot(xs, ys, marker, color=next(colours), label=name)
    for name, place in (marks or {}).items():
        axes.axvline(place, linestyle=":", color="#555555", linewidth=1, label=name)
    if "x" in log:
        axes.set_xscale("log")
        axes.xaxis.set_minor_formatter(NullFormatter())
    if "y" in log:
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(LogLocator(subs="all"))
        axes.yaxis.set_minor_formatter(NullFormatter())
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axes.set_ylim(*y_range)
    if len(axes.lines) > 1:
        axes.legend(framealpha=0.9, edgecolor="none")
    return plot


def bar_plot(
    title: str, x: str, groups: Mapping[str, Mapping[str, float]], digits: int = 2
) -> Plot:
    """Horizontal bars, longest first. `groups` maps a kind of thing to its names and values."""
    bars = sorted(
        (
            (value, name, i)
            for i, each in enumerate(groups.values())
            for name, value in each.items()
        ),
        key=lambda bar: bar[0],
    )
    plot, axes = _axes(title, x, "", height=1.3 + 0.3 * len(bars))
    for i, group in enumerate(groups):
        rows = [row for row, bar in enumerate(bars) if bar[2] == i]
        drawn = axes.barh(rows, [bars[row][0] for row in rows], color=PALETTE[i], label=group)
        axes.bar_label(drawn, fmt=f"{{:,.{digits}f}}", padding=3)
    axes.set_yticks(range(len(bars)), [name for _, name, _ in bars])
    axes.grid(axis="y", visible=False)
    axes.margins(x=0.12, y=0.02)
    if len(groups) > 1:
        axes.legend(frameon=False, loc="lower right")
    return plot


def token_map(
    title: str, points: ArrayLike, labels: Sequence[str], groups: Mapping[str, Iterable[int]]
) -> Plot:
    """Tokens at 2-D `points`. `groups` maps a kind of token to its rows."""
    plot, axes = _axes(title, "First principal component", "Second principal component", 5.2)
    xy = np.asarray(points)
    drawn: list[int] = []
    for (name, members), colour, marker in zip(groups.items(), cycle(PALETTE), cycle(MARKERS)):
        rows = list(members)
        axes.scatter(xy[rows, 0], xy[rows, 1], s=22, color=colour, marker=marker, label=name)
        drawn += rows
    plot.legend(frameon=False, loc="outside lower center", ncols=len(groups), columnspacing=1)
    names = [labels[row].replace("␣", "space").replace("↵", "newline") for row in drawn]
    _label_points(plot, axes, xy[drawn], names)
    return plot


def _label_points(plot: Plot, axes: Axes, points: NDArray[Any], names: Sequence[str]) -> None:
    """Put each name on the side of its point where it covers least of the others."""
    renderer = FigureCanvasAgg(plot).get_renderer()
    plot.draw_without_rendering()
    taken = [Bbox.from_bounds(x - 4, y - 4, 8, 8) for x, y in axes.transData.transform(points)]

    def covered(box: Bbox) -> float:
        overlaps = [Bbox.intersection(box, other) for other in taken if box.overlaps(other)]
        return sum(overlap.width * overlap.height for overlap in overlaps if overlap)

    for point, name in zip(points, names, strict=True):
        label = axes.annotate(name, point, (0, 0), textcoords="offset points", parse_math=False)
        label.set(horizontalalignment="center", verticalalignment="center", in_layout=False)
        box = label.get_window_extent(renderer)
        offsets = [(x * (box.width / 2 + 5), y * (box.height / 2 + 4)) for x, y in SIDES]
        x, y = min(offsets, key=lambda offset: covered(box.translated(*offset)))
        label.set_position((x * 72 / plot.dpi, y * 72 / plot.dpi))
        taken.append(box.translated(x, y))
