"""Where a chart's values fall in a drawing, and which of them get a tick."""

from dataclasses import dataclass
from itertools import pairwise
from math import ceil, floor, log10
from unicodedata import east_asian_width

import numpy as np
from numpy.typing import ArrayLike

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.plotting.charts._marks import Axis, Chart

FONT_SIZE = 12
_MARGIN = 0.04  # of the marks' range, on each side
_MAX_TICKS = 7
_MAX_ELONGATION = 8


@dataclass(frozen=True)
class Span:
    """One axis, laid between two places in the drawing. The limits are logarithms on a log axis."""

    axis: Axis
    low: float
    high: float
    start: float
    end: float

    def place(self, values: ArrayLike) -> Floats:
        share = (_linear(self.axis, values) - self.low) / (self.high - self.low)
        return self.start + share * (self.end - self.start)

    def ticks(self) -> dict[float, str]:
        """The closest round values whose labels stay clear of each other."""
        if self.axis.ticks is not None:
            return dict(self.axis.ticks)
        choices = self._powers() if self.axis.kind == "log" else self._multiples()
        return next((ticks for ticks in choices if self._has_room(ticks)), {})

    def _multiples(self) -> list[dict[float, str]]:
        power = floor(log10(self.high - self.low)) - 1
        power = max(power, 0) if self.axis.kind == "count" else power
        choices = []
        for step in (factor * 10.0**power for factor in (1, 2, 5, 10, 20, 50, 100)):
            steps = range(ceil(self.low / step), floor(self.high / step) + 1)
            choices.append({k * step: number_text(k * step) for k in steps})
        return choices

    def _powers(self) -> list[dict[float, str]]:
        powers = 10.0 ** np.arange(floor(self.low), ceil(self.high) + 1)
        choices = (np.outer(powers, factors).ravel() for factors in ((1, 2, 5), (1, 3), (1,)))
        return [
            {value: number_text(value) for value in values if self.low <= log10(value) <= self.high}
            for values in choices
        ]

    def _has_room(self, ticks: dict[float, str]) -> bool:
        is_level = self.end > self.start
        room = max(map(text_width, ticks.values()), default=0) if is_level else FONT_SIZE
        steps = (abs(b - a) for a, b in pairwise(self.place(list(ticks))))
        return len(ticks) <= _MAX_TICKS and all(step > room + FONT_SIZE for step in steps)


def lay_out(chart: Chart, width: float, height: float) -> tuple[Span, Span]:
    """Both axes, with room on the left for the labels of the y axis."""
    extents = [mark.extent() for mark in chart.marks]
    x_limits = _limits(chart.x, [extent[0] for extent in extents])
    y_limits = _limits(chart.y, [extent[1] for extent in extents])
    bottom, top, right = height - 3.3 * FONT_SIZE, 8, width - FONT_SIZE
    labels = Span(chart.y, *y_limits, bottom, top).ticks().values()
    left = (
        2 * FONT_SIZE + max([2 * FONT_SIZE, *map(text_width, labels)]) if labels else 2 * FONT_SIZE
    )
    if chart.equal:
        lengths = right - left, bottom - top
        both = list(zip((x_limits, y_limits), lengths, strict=True))
        unit = max((high - low) / length for (low, high), length in both)
        x_limits, y_limits = (
            ((low + high - unit * length) / 2, (low + high + unit * length) / 2)
            for (low, high), length in both
        )
    return Span(chart.x, *x_limits, left, right), Span(chart.y, *y_limits, bottom, top)


def is_stretched(points: Floats) -> bool:
    """Whether a map is so long that, with one scale on both axes, its rows would be a line."""
    narrow, wide = np.sort(np.ptp(points, axis=0))
    return bool(wide > _MAX_ELONGATION * narrow)


def number_text(value: float, digits: int = 12) -> str:
    """A number in few characters, with a true minus sign."""
    plain = f"{float(f'{value:.{digits}g}'):z,.12g}"
    short = np.format_float_scientific(value, digits - 1, trim="-", exp_digits=1).replace("+", "")
    return (plain if len(plain) <= len(short) + 3 else short).replace("-", "\N{MINUS SIGN}")


def text_width(text: str) -> float:
    """Generously, since the reader's font is not known."""
    return FONT_SIZE * sum(1 if east_asian_width(c) in "WF" else 0.58 for c in text)


def _linear(axis: Axis, values: ArrayLike) -> Floats:
    numbers = np.asarray(values, dtype=float)
    return np.log10(numbers) if axis.kind == "log" else numbers


def _limits(axis: Axis, extents: list[ArrayLike]) -> tuple[float, float]:
    values = _linear(axis, np.concatenate([np.empty(0), *map(np.ravel, extents)]))
    values = values[np.isfinite(values)]
    least, most = (values.min(), values.max()) if values.size else (0, 1)
    margin = _MARGIN * (most - least) or _MARGIN * abs(most) or 1
    low, high = (
        float(free if limit is None else _linear(axis, limit))
        for limit, free in zip(axis.limits, (least - margin, most + margin), strict=True)
    )
    return low, high
