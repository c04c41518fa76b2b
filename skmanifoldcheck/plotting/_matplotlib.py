"""Drawing a chart on matplotlib axes. Imported only once a Display is drawn."""

from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Colormap, LinearSegmentedColormap
from matplotlib.ticker import LogLocator, MaxNLocator

from skmanifoldcheck.plotting.charts import (
    Axis,
    Band,
    Bars,
    Chart,
    Dots,
    Line,
    Lines,
    Mark,
    Rule,
    Scale,
    Tags,
    shorten_all,
)

# Without these, matplotlib typesets whatever lies between two dollar signs.
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}


def new_axes(projection: str | None) -> Axes:
    from matplotlib import pyplot

    return pyplot.figure(layout="constrained").add_subplot(projection=projection)


def draw_chart(ax: Axes, chart: Chart) -> dict[str, Artist]:
    """Return the artists by their names in the legend."""
    artists = {mark.name: draw_mark(ax, mark) for mark in chart.marks}
    ax.autoscale_view()
    _set_axis(ax, "x", chart.x)
    _set_axis(ax, "y", chart.y)
    return artists


def draw_mark(ax: Axes, mark: Mark) -> Any:
    style: dict[str, Any] = {"color": mark.color, "alpha": mark.opacity, "zorder": 2}
    if isinstance(mark, Line | Lines | Rule):
        style |= {"linestyle": mark.dash, "linewidth": mark.width}
    match mark:
        case Dots():
            style |= {"s": mark.area, "marker": mark.marker, "linewidths": 0, "clip_on": False}
            return ax.scatter(mark.x, mark.y, **style)
        case Line():
            return ax.plot(mark.x, mark.y, **style)[0]
        case Lines():
            return ax.add_collection(LineCollection(list(mark.paths), **style))
        case Bars():
            return ax.stairs(mark.heights, mark.edges, fill=True, **style)
        case Rule():
            return (ax.axvline if mark.axis == "x" else ax.axhline)(mark.value, **style)
        case Band():
            return ax.axvspan(mark.low, mark.high, linewidth=0, **style)
        case Tags():
            ring = {"boxstyle": "circle,pad=0.15", "facecolor": "white", "edgecolor": mark.color}
            style |= {"ha": "center", "va": "center", "size": "x-small", "zorder": 3} | LITERAL
            tags = zip(*mark.points.T, mark.texts, strict=True)
            return [ax.text(*tag, bbox=ring if mark.badge else None, **style) for tag in tags]


def add_legend(ax: Axes, artists: dict[str, Artist], *, beside: bool = False) -> None:
    """Name the artists in a legend, inside the axes or beside them."""
    if not artists:
        return
    # The names are set afterwards, since a legend may skip those with a leading underscore.
    legend = ax.legend(
        list(artists.values()),
        [""] * len(artists),
        loc="upper left" if beside else "best",
        bbox_to_anchor=(1, 1) if beside else None,
        fontsize="small",
        frameon=not beside,
    )
    for text, name in zip(legend.get_texts(), shorten_all(artists, 48), strict=True):
        text.set(text=name, **LITERAL)


def colormap(scale: Scale) -> Colormap:
    return LinearSegmentedColormap.from_list(scale.name, scale.colors)


def _set_axis(ax: Axes, letter: str, axis: Axis) -> None:
    drawn = getattr(ax, f"{letter}axis")
    drawn.label.set(text=axis.name, **LITERAL)
    if axis.kind == "log":
        ax.set(**{f"{letter}scale": "log"})
        low, high = drawn.get_view_interval()
        drawn.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 100 * low else (1, 3)))
        drawn.set_major_formatter("{x:,g}")
        ax.minorticks_off()
    elif axis.kind == "count":
        drawn.set_major_locator(
            MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)
        )
    if axis.ticks is not None:
        drawn.set_ticks(list(axis.ticks), list(axis.ticks.values()), **LITERAL)
    if axis.limits != (None, None):
        ax.set(**{f"{letter}lim": axis.limits})
