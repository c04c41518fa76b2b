"""Colours and markers that stay distinct for colour-blind readers and in grey print."""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

# Okabe and Ito's palette, less its yellow, which is faint on white.
BLUE, ORANGE, GREEN, PURPLE = "#0072b2", "#e69f00", "#009e73", "#cc79a7"
SKY, RED, INK = "#56b4e9", "#d55e00", "#222222"
GREY, PALE = "#a3abb3", "#d5dade"
# Three of Paul Tol's muted colours follow. Past ten groups, the markers must help the colours.
COLORS = (
    *(BLUE, ORANGE, GREEN, PURPLE, SKY, RED, INK, "#999933", "#882255", "#332288"),
    *("#8c5a2b", "#7fcdbb", "#9467e0", "#e0245e", "#1b5e20", "#d9c22e", "#f4a08c", "#5c7080"),
)
MARKERS = ("o", "^", "s", "D", "v", "P", "X")
MAX_GROUPS = 20


class Scale(NamedTuple):
    """A colour scale: its title, evenly spaced colours, and its ends if they are fixed."""

    name: str
    colors: tuple[str, ...]
    low: float | None = None
    high: float | None = None


# Viridis; then two scales that vary in lightness and between blue and orange, which all can see.
SCALES = {
    "plain": Scale("Value", ("#440154", "#414487", "#2a788e", "#22a884", "#7ad151", "#fde725")),
    "angle": Scale("Degrees round the loop", (INK, "#2b83d6", "#c4c4c4", ORANGE, INK), 0, 360),
    "trustworthiness": Scale("Trustworthiness of the row", ("#6b1d00", ORANGE, "#74add8"), 0.5, 1),
}


class Group(NamedTuple):
    """Rows that are drawn alike."""

    name: str
    rows: NDArray[np.intp]
    color: str
    marker: str


def group_style(number: int) -> tuple[str, str]:
    """A group's colour and marker. No pair comes twice among the first 126."""
    return COLORS[number % len(COLORS)], MARKERS[number % len(MARKERS)]


def groups(labels: ArrayLike | None, n_rows: int, most: int = MAX_GROUPS) -> list[Group]:
    """Split rows by label. Past the ``most`` commonest labels, the rarest share one grey group."""
    if labels is None:
        return [Group("", np.arange(n_rows), BLUE, MARKERS[0])]
    labels = np.asarray(labels)
    if labels.shape != (n_rows,):
        raise ValueError(f"Expected one label for each of {n_rows} rows, got {labels.shape}.")
    sortable = labels.astype(str) if labels.dtype == object else labels
    names, codes, sizes = np.unique(sortable, return_inverse=True, return_counts=True)
    common = np.argsort(-sizes, kind="stable")[:most].tolist()
    common.sort(key=lambda code: reading_order(names[code]))
    found = [
        Group(str(names[code]) or "(blank)", np.flatnonzero(codes == code), *group_style(number))
        for number, code in enumerate(common)
    ]
    if len(names) > len(common):
        rest = np.flatnonzero(~np.isin(codes, common))
        found.append(Group(f"{len(names) - len(common)} more", rest, GREY, MARKERS[0]))
    return found


def reading_order(name: Any) -> Any:
    """A sort key that puts "site 2" before "site 10"."""
    if not isinstance(name, str):
        return name
    return re.sub(r"(?<![.\d])\d+", lambda digits: digits[0].zfill(20), name)


def positions(rows: ArrayLike, n_rows: int) -> NDArray[np.intp]:
    """The positions that a list of positions, or a mask, picks out."""
    return np.arange(n_rows)[np.asarray(rows)] if np.size(rows) else np.arange(0)


def marker_area(n_points: int) -> float:
    """Return a marker area, in square points, that shrinks as a plot fills up."""
    return float(np.clip(300 / np.sqrt(max(n_points, 1)), 1, 28))
