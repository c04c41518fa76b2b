"""Names that fit a figure."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.plotting.charts._frame import FONT_SIZE, text_width

_DOT = 6  # about a dot's width, in the units of the font
# Steps from a point to its name, shortest first. None is upright, so that the name has a side.
_STEPS = np.outer(np.geomspace(14, 160, 9), np.exp(2j * np.pi * (np.arange(24) + 0.5) / 24)).ravel()
_LEADERS = np.column_stack([_STEPS.real, _STEPS.imag])


def shorten(name: str, width: int = 24) -> str:
    """Cut the middle out of a long name, since names often differ only at their end."""
    half = width // 2
    return name if len(name) <= width else f"{name[: half - 1]}…{name[-half:]}"


def shorten_all(names: Iterable[str], width: int = 24) -> list[str]:
    """Shorten names so that those that differ still do."""
    names = list(names)
    alike = defaultdict(list)
    for name in dict.fromkeys(names):
        alike[shorten(name, width)].append(name)
    short = {}
    for usual, group in alike.items():
        head = width // 4
        differ = (k for k, letters in enumerate(zip(*group, strict=False)) if len(set(letters)) > 1)
        start = max(head, next(differ, 0) - head)
        for name in group:
            part = name[start : start + width - head - 2]
            short[name] = f"{name[:head]}…{part}…" if len(group) > 1 else usual
    counts = Counter(short.values())
    return [short[name] if counts[short[name]] == 1 else name for name in names]


def name_places(
    points: Floats, names: Sequence[str], dots: Floats, corners: Floats, size: Floats
) -> Floats:
    """For each point's name, the nearest place where it covers no dot, other name or leader line.

    A place is the end of the leader, and the name runs on from it. Where none is free, the fewest
    dots are covered. ``corners`` are the lowest and the highest of the box that is in view, and
    ``size`` is its width and height where letters are `FONT_SIZE` high.
    """
    unit = np.where(corners[1] > corners[0], corners[1] - corners[0], 1) / size
    points, dots = ((each - corners[0]) / unit for each in (points, dots))
    cells = np.histogramdd(dots, [np.arange(0, side + _DOT, _DOT) for side in size])[0]
    dots = (np.argwhere(cells) + 0.5) * _DOT
    lines, boxes, places = points, np.empty((0, 2, 2)), []
    for point, name in zip(points, names, strict=True):
        ends, half = point + _LEADERS, np.array([text_width(name), FONT_SIZE]) / 2
        middles = ends + np.sign(_LEADERS) * [half[0], 0]
        free = np.stack([middles - half - _DOT, middles + half + _DOT], axis=1)
        leaders = point + _LEADERS[:, None] * np.linspace(0, 1, 40)[:, None]
        faults = [  # from the least to the gravest
            _are_within(dots, free).sum(axis=1),
            _are_within(lines, free).any(axis=1) | _are_within(leaders, boxes[:, None]).any((0, 2)),
            np.all((free[:, :1] < boxes[:, 1]) & (free[:, 1:] > boxes[:, 0]), axis=2).any(axis=1),
            ((middles < half) | (middles > size - half)).any(axis=1),
        ]
        best = np.lexsort(faults)[0]
        lines = np.vstack([lines, leaders[best]])
        boxes = np.vstack([boxes, [[middles[best] - half, middles[best] + half]]])
        places.append(ends[best])
    return corners[0] + unit * np.reshape(places, (-1, 2))


def _are_within(points: Floats, boxes: Floats) -> np.ndarray:
    """For each box, given by its two corners, which of the points it holds."""
    return np.all((boxes[..., :1, :] < points) & (points < boxes[..., 1:, :]), axis=-1)


def pc_name(number: int, share: float) -> str:
    """Name a principal component, with its share of the variance."""
    return f"PC{number} ({share:.1%} of variance)"
