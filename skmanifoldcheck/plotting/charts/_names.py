"""Names that fit a figure."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from skmanifoldcheck._validation import Floats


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


def name_places(points: Floats, corners: Floats) -> Floats:
    """Place each point's name on its inward side, moved apart so that no two overlap.

    ``corners`` are the lowest and the highest of the box that is in view.
    """
    width, height = corners[1] - corners[0]
    order = np.argsort(points[:, 1])
    x, y = points[order].T
    steps = 0.07 * height * np.arange(len(points))
    y = np.maximum.accumulate(y - steps)
    y = np.minimum(y, corners[1, 1] - steps.max(initial=0)) + steps
    x = x + np.where(x > corners[:, 0].mean(), -0.16, 0.16) * width
    return np.column_stack([x, y])[np.argsort(order)]


def pc_name(number: int, share: float) -> str:
    """Name a principal component, with its share of the variance."""
    return f"PC{number} ({share:.1%} of variance)"
