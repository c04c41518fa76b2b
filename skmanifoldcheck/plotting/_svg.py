"""A Display as inline SVG, with what a web page needs to explain it and to point at it."""

import io
import re
import threading
import warnings
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import to_hex, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.style import context
from matplotlib.transforms import Affine2D

from skmanifoldcheck.plotting._display import Display
from skmanifoldcheck.plotting._evidence import NullDisplay
from skmanifoldcheck.plotting._map import MapDisplay
from skmanifoldcheck.plotting._spectrum import LoadingsDisplay

_SIZE = (4.0, 3.4)  # inches: on a phone, the text is still legible
_AXES = (0.175, 0.135, 0.805, 0.815)
_MAX_VECTOR_DOTS = 600
_RULES = "#59636e"
_SETTINGS = {
    "axes.edgecolor": _RULES,
    "axes.formatter.limits": (-2, 4),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.family": "DejaVu Sans",
    "font.size": 9.5,
    "svg.fonttype": "none",
    "xtick.color": _RULES,
    "xtick.labelsize": 8.5,
    "ytick.color": _RULES,
    "ytick.labelsize": 8.5,
}
# matplotlib reads these from its global settings alone, so they are set for one figure at a time.
_SETTINGS_LOCK = threading.Lock()
_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])


class Key(NamedTuple):
    """One entry of a legend: a colour scale if it has limits, else a polygon, else a line."""

    name: str
    colors: list[str]
    limits: tuple[float, float] | None = None
    outline: str = ""  # the polygon's points, round the origin
    line: str = "-"  # in matplotlib's notation


class Svg(NamedTuple):
    """A drawn Display."""

    markup: str
    keys: list[Key]
    places: list[list[int]]  # of a map's rows, in thousandths from the top left


def to_svg(display: Display, name: str) -> Svg:
    """Draw a Display without its legend. Equal input gives equal text, whatever the user's style.

    The ids inside are derived from `name`, which must differ between the figures of one page.
    """
    text = io.StringIO()
    style: list[Any] = ["default", _SETTINGS | {"svg.hashsalt": name}]
    with _SETTINGS_LOCK, context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser has its own fonts
        display.plot(_axes_for(display), legend=False)
        _flatten_crowds(display.ax_)
        display.figure_.savefig(text, format="svg", dpi=170, metadata=_NO_METADATA)
    keys = [_key(name, artist) for name, artist in display.artists_.items()]
    return Svg(_inline(text.getvalue()), keys, _places(display))


def _axes_for(display: Display) -> Axes:
    """Fixed margins are quick and line up; only the columns' names need a margin to fit."""
    if isinstance(display, NullDisplay) and not np.size(display.null_statistics):
        return Figure((_SIZE[0], 0.8)).add_axes((0.02, 0.57, 0.96, 0.36))  # a gauge
    if isinstance(display, LoadingsDisplay):
        return Figure(_SIZE, layout="constrained").add_subplot()
    return Figure(_SIZE).add_axes(_AXES)


def _flatten_crowds(ax: Axes) -> None:
    """Have a crowd of dots drawn as one image, since a browser is slow with so many shapes."""
    dots = [group for group in ax.collections if isinstance(group, PathCollection)]
    n_dots = sum(np.shape(group.get_offsets())[0] for group in dots)
    for group in dots:
        group.set_rasterized(n_dots > _MAX_VECTOR_DOTS)


def _inline(document: str) -> str:
    """Drop the XML prologue, indentation, and the style and ids that every figure repeats."""
    repeated = r'<style.*</style>|(?<=<g) id="[^"]*"|(?<=>)\n *'
    return re.sub(repeated, "", document[document.index("<svg") :])


def _places(display: Display) -> list[list[int]]:
    if not isinstance(display, MapDisplay):
        return []
    to_figure = display.ax_.transData - display.figure_.transFigure
    x, y = to_figure.transform(display.coordinates).T
    return np.rint(1000 * np.column_stack([x, 1 - y])).astype(int).tolist()


def _key(name: str, artist: Any) -> Key:
    if isinstance(artist, Line2D):
        return Key(name, [to_hex(artist.get_color())], line=str(artist.get_linestyle()))
    if isinstance(artist, LineCollection):
        return Key(name, [to_hex(to_rgba_array(artist.get_edgecolor())[0])])
    if isinstance(artist, Patch):
        return Key(name, [to_hex(artist.get_facecolor())], outline="-5,-5 5,-5 5,5 -5,5")
    if artist.get_array() is not None:
        colors = [to_hex(color) for color in artist.cmap(np.linspace(0, 1, 9))]
        low, high = artist.get_clim()
        digits = 2 - int(np.floor(np.log10(high - low or 1)))
        return Key(name, colors, limits=(round(low, digits), round(high, digits)))
    corners = artist.get_paths()[0].to_polygons(Affine2D().scale(9, -9))[0]
    outline = " ".join(f"{x:.1f},{y:.1f}" for x, y in corners)
    return Key(name, [to_hex(artist.get_facecolor()[0])], outline=outline)
