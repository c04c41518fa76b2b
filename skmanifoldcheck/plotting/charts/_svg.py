"""A chart as SVG that a web page can hold: it has no ids, and needs no style sheet."""

from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.plotting.charts._frame import FONT_SIZE, Span, lay_out
from skmanifoldcheck.plotting.charts._marks import (
    Band,
    Bars,
    Chart,
    Dots,
    Line,
    Lines,
    Mark,
    Rule,
    Tags,
)
from skmanifoldcheck.plotting.charts._names import name_places
from skmanifoldcheck.plotting.charts._style import GREY, INK

WIDTH = 420
_SOFT = "#59636e"
_DASHES = {"-": "none", "--": "5 3", "-.": "7 2 2 2", ":": "2 2"}
# Corners in the complex plane, of about the area of the unit circle.
_TRIANGLE, _DIAMOND = 1.4 * np.exp(2j * np.pi * np.arange(3) / 3), 1.25 * 1j ** np.arange(4)
_PLUS = 0.4 * np.outer(1j ** np.arange(4), [-1 - 3j, 1 - 3j, 1 - 1j]).ravel()
_CORNERS = {
    "^": -1j * _TRIANGLE,
    "v": 1j * _TRIANGLE,
    "D": _DIAMOND,
    "s": _DIAMOND * 1j**0.5,
    "P": _PLUS,
    "X": _PLUS * 1j**0.5,
}


class Key(NamedTuple):
    """One entry of a legend: a name, and a small SVG of its mark."""

    name: str
    swatch: str


class Svg(NamedTuple):
    """A drawn chart, without its legend."""

    markup: str
    keys: list[Key]
    x: Span
    y: Span


def to_svg(chart: Chart, height: int = 320) -> Svg:
    """Draw a chart. Each mark is an element with the mark's type as its class."""
    x, y = lay_out(chart, WIDTH, height)
    root = Element("svg", {"viewBox": f"0 0 {WIDTH} {height}", "font-size": str(FONT_SIZE)})
    _draw_axes(root, x, y)
    layer = _add(root, "g", {"class": "marks"})
    for mark in chart.marks:
        _draw(layer, mark, x, y).set("class", type(mark).__name__.lower())
    keys = [legend_key(mark) for mark in chart.marks if mark.name]
    return Svg(tostring(root, "unicode"), keys, x, y)


def legend_key(mark: Mark) -> Key:
    """A mark's entry in a legend."""
    width = 22 if isinstance(mark, Line | Lines | Rule) else 12
    root = _add(Element("legend"), "svg", viewBox=f"0 0 {width} 12", width=width, height=12)
    if isinstance(mark, Line | Lines | Rule):
        _add(root, "path", _stroke(mark), d="M0 6h22", stroke_width=2, opacity=1)
    elif isinstance(mark, Dots):
        _add(root, "path", d=f"M6 6{marker_path(mark.marker, 4.2)}", fill=mark.color)
    else:
        _add(root, "path", d="M1 1h10v10H1z", fill=mark.color, opacity=mark.opacity)
    return Key(mark.name, tostring(root, "unicode"))


def marker_path(marker: str, radius: float) -> str:
    """A marker's outline, as a path relative to its centre."""
    if marker == "o":
        r = round(radius, 1)
        return f"m{-r} 0a{r} {r} 0 1 0 {2 * r} 0a{r} {r} 0 1 0 {-2 * r} 0z"
    steps = np.diff(np.round(radius * _CORNERS[marker], 1), prepend=0)
    return f"m{_pairs(steps.real, steps.imag)}z"


def _draw(parent: Element, mark: Mark, x: Span, y: Span) -> Element:
    fill = {"fill": mark.color, "opacity": mark.opacity}
    match mark:
        case Dots():
            radius = 0.6 * mark.area**0.5
            outline = marker_path(mark.marker, radius)
            if mark.marker == "o":  # the round end of a very short line takes fewer bytes
                outline = "h.01"
                fill |= {
                    "stroke": mark.color,
                    "stroke-width": 2 * radius,
                    "stroke-linecap": "round",
                }
            places = zip(x.place(mark.x), y.place(mark.y), strict=True)
            return _add(
                parent, "path", fill, d="".join(f"M{a:.1f} {b:.1f}{outline}" for a, b in places)
            )
        case Line():
            box = {"x": x.start, "y": y.end, "width": x.end - x.start, "height": y.start - y.end}
            window = _add(parent, "svg", box, viewBox=" ".join(map(str, box.values())))
            heights = np.clip(y.place(mark.y), -y.start, 2 * y.start)  # a density may be infinite
            return _add(window, "path", _stroke(mark), d=f"M{_pairs(x.place(mark.x), heights)}")
        case Lines():
            paths = zip(x.place(mark.paths[..., 0]), y.place(mark.paths[..., 1]), strict=True)
            return _add(parent, "path", _stroke(mark), d="".join(f"M{_pairs(*p)}" for p in paths))
        case Bars():
            heights = np.pad(np.repeat(mark.heights, 2), 1)
            outline = _pairs(x.place(np.repeat(mark.edges, 2)), y.place(heights))
            return _add(parent, "path", fill, d=f"M{outline}z")
        case Rule():
            if mark.axis == "x":
                path = f"M{x.place(mark.value):.1f} {y.start}V{y.end}"
            else:
                path = f"M{x.start} {y.place(mark.value):.1f}H{x.end}"
            return _add(parent, "path", _stroke(mark), d=path)
        case Band():
            low, high = x.place([mark.low, mark.high])
            outline = f"M{low:.1f} {y.start}V{y.end}H{max(high, low + 2):.1f}V{y.start}z"
            return _add(parent, "path", fill, d=outline)
        case Tags():
            return (_draw_badges if mark.badge else _draw_names)(parent, mark, x, y)
    raise TypeError(f"Cannot draw a {type(mark).__name__}.")


def _draw_badges(parent: Element, tags: Tags, x: Span, y: Span) -> Element:
    group = _add(parent, "g", fill=tags.color, text_anchor="middle", font_weight=600)
    for a, b, text in zip(
        x.place(tags.points[:, 0]), y.place(tags.points[:, 1]), tags.texts, strict=True
    ):
        _add(group, "circle", cx=a, cy=b, r=tags.badge, stroke="#fff")
        _add(
            group, "text", x=a, y=b + tags.badge / 2, font_size=1.4 * tags.badge, fill="#fff"
        ).text = text
    return group


def _draw_names(parent: Element, tags: Tags, x: Span, y: Span) -> Element:
    """Ring each point, and lead a line from it to its name."""
    group = _add(parent, "g", fill=tags.color)
    points, dots = (
        np.column_stack([x.place(each[:, 0]), y.place(each[:, 1])])
        for each in (tags.points, tags.points if tags.among is None else tags.among)
    )
    corners = np.array([[x.start, y.end], [x.end, y.start]])
    places = name_places(points, tags.texts, dots, corners, corners[1] - corners[0])
    halo = {"stroke": "#fff", "stroke-width": 3, "paint-order": "stroke"}
    for (a, b), (c, d), text in zip(points, places, tags.texts, strict=True):
        _add(group, "path", d=f"M{a:.1f} {b:.1f}L{c:.1f} {d:.1f}", stroke=GREY, stroke_width=0.6)
        _add(group, "circle", cx=a, cy=b, r=5, fill="none", stroke=tags.color)
        _add(group, "text", halo, x=c, y=d + 4, text_anchor="start" if c > a else "end").text = text
    return group


def _draw_axes(root: Element, x: Span, y: Span) -> None:
    _add(root, "path", d=f"M{x.start} {y.end}V{y.start}H{x.end}", fill="none", stroke=GREY)
    ticks = _add(root, "g", {"class": "ticks"}, fill=_SOFT)
    strokes = []
    for value, label in x.ticks().items():
        at = float(x.place(value))
        strokes.append(f"M{at:.1f} {y.start}v4")
        _add(ticks, "text", x=at, y=y.start + 4 + FONT_SIZE, text_anchor="middle").text = label
    for value, label in y.ticks().items():
        at = float(y.place(value))
        strokes.append(f"M{x.start} {at:.1f}h-4")
        _add(ticks, "text", x=x.start - 6, y=at, dy="0.35em", text_anchor="end").text = label
    _add(ticks, "path", d="".join(strokes), stroke=GREY)
    names = _add(root, "g", fill=INK, text_anchor="middle")
    _add(names, "text", x=(x.start + x.end) / 2, y=y.start + 2.8 * FONT_SIZE).text = x.axis.name
    upright = f"translate({FONT_SIZE} {(y.start + y.end) / 2:.1f}) rotate(-90)"
    _add(names, "text", transform=upright).text = y.axis.name


def _stroke(mark: Line | Lines | Rule) -> dict[str, Any]:
    return {
        "fill": "none",
        "stroke": mark.color,
        "stroke-width": mark.width,
        "stroke-dasharray": _DASHES[mark.dash],
        "opacity": mark.opacity,
    }


def _pairs(x: Floats, y: Floats) -> str:
    return " ".join(f"{a:z.1f},{b:z.1f}" for a, b in zip(x.tolist(), y.tolist(), strict=True))


def _add(parent: Element, tag: str, common: dict[str, Any] | None = None, **own: Any) -> Element:
    """Append an element. An underscore in a keyword stands for a hyphen."""
    attributes = (common or {}) | {name.replace("_", "-"): value for name, value in own.items()}
    texts = {k: f"{v:.5g}" if isinstance(v, float) else str(v) for k, v in attributes.items()}
    return SubElement(parent, tag, texts)
