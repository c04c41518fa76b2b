"""A chart is marks on two axes. Sizes are in points; dashes and markers are matplotlib's."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from skmanifoldcheck.plotting.charts._style import BLUE, RED


@dataclass(frozen=True, eq=False, kw_only=True)
class Mark:
    """Something drawn. One with a name is in the legend."""

    name: str = ""
    color: str = BLUE
    opacity: float = 1

    def extent(self) -> tuple[ArrayLike, ArrayLike]:
        """The x and y values that must be in view."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class _Points(Mark):
    x: ArrayLike
    y: ArrayLike

    def extent(self) -> tuple[ArrayLike, ArrayLike]:
        return self.x, self.y


@dataclass(frozen=True, eq=False, kw_only=True)
class Dots(_Points):
    """A marker at each point."""

    marker: str = "o"
    area: float = 20


@dataclass(frozen=True, eq=False, kw_only=True)
class Line(_Points):
    """A line through the points."""

    dash: str = "-"
    width: float = 1.5


@dataclass(frozen=True, eq=False)
class Tags(Mark):
    """A short text for each of some points: beside it, or on a ``badge`` of that radius.

    A text beside a point keeps clear of those that it is ``among``.
    """

    points: np.ndarray
    texts: Sequence[str]
    _: KW_ONLY
    badge: float = 0
    among: np.ndarray | None = None

    def extent(self) -> tuple[ArrayLike, ArrayLike]:
        return self.points[:, 0], self.points[:, 1]


@dataclass(frozen=True, eq=False)
class Lines(Mark):
    """Many lines, as an array of shape (n_lines, n_points, 2)."""

    paths: np.ndarray
    _: KW_ONLY
    dash: str = "-"
    width: float = 1.5

    def extent(self) -> tuple[ArrayLike, ArrayLike]:
        return self.paths[..., 0], self.paths[..., 1]


@dataclass(frozen=True, eq=False)
class Bars(Mark):
    """A filled histogram."""

    edges: np.ndarray
    heights: np.ndarray

    def extent(self) -> tuple[ArrayLike, ArrayLike]:
        return self.edges, np.append(self.heights, 0)


@dataclass(frozen=True, eq=False)
class Rule(Mark):
    """A line across the whole chart, at one value of ``axis``."""

    value: float
    _: KW_ONLY
    axis: Literal["x", "y"] = "x"
    color: str = RED
    dash: str = "--"
    width: float = 1.3

    def extent(self) -> tuple[ArrayLike, ArrayLike]:
        return ([self.value], []) if self.axis == "x" else ([], [self.value])


@dataclass(frozen=True, eq=False)
class Band(Mark):
    """A stretch of the x axis, shaded from bottom to top."""

    low: float
    high: float

    def extent(self) -> tuple[ArrayLike, ArrayLike]:
        return [self.low, self.high], []


@dataclass(frozen=True, eq=False)
class Axis:
    """A limit left as None follows the marks. ``ticks`` gives places their labels."""

    name: str
    _: KW_ONLY
    limits: tuple[float | None, float | None] = (None, None)
    kind: Literal["linear", "count", "log"] = "linear"
    ticks: Mapping[float, str] | None = None


@dataclass(frozen=True, eq=False)
class Chart:
    """Marks, from back to front. ``equal`` gives both axes one scale."""

    marks: Sequence[Mark]
    x: Axis
    y: Axis
    equal: bool = False


def horizontal_segments(y: ArrayLike, start: ArrayLike, end: ArrayLike) -> np.ndarray:
    """The paths of level lines from ``start`` to ``end``, at the heights ``y``."""
    y, start, end = np.broadcast_arrays(y, start, end)
    return np.column_stack([start, y, end, y]).reshape(-1, 2, 2)


def circles(centers: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """The paths of circles, each from its top."""
    turn = np.linspace(0, 2 * np.pi, 49)
    return centers[:, None] + np.multiply.outer(radii, np.c_[np.sin(turn), np.cos(turn)])
