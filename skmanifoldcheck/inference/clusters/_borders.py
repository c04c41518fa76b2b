"""Whether the border between two cells is a valley in density.

Few rows on a stretch of a ruler may only mean that the shape is narrow there, as a ring is
when seen from the side. A discount takes that out of the evidence.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist, pdist

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.inference.clusters._cells import Division
from skmanifoldcheck.inference.clusters._valleys import (
    MIN_ROWS,
    Ruler,
    Valley,
    deepest_valley,
    discriminant,
)

_SEARCH = 150  # the windows and views tried at one place, counted as independent tests
_MAX_PAIRED = 150  # rows of a window whose distances are taken


class Border(NamedTuple):
    """A valley between two cells: -log of its corrected p-value, and a ruler that is 0 in it."""

    evidence: float
    first: int
    second: int
    ruler: Ruler


class Cells(NamedTuple):
    """The rows of each cell of a division, and which cells hold each other's neighbours."""

    division: Division
    members: list[Indices]
    touching: np.ndarray

    def border(self, first: int, second: int, *, discounted: bool = True) -> Border | None:
        """The valley between two cells, if it is worth more than the search for it cost."""
        division, pair = self.division, (self.members[first], self.members[second])
        if any(len(rows) < MIN_ROWS or not division.fitted[rows].any() for rows in pair):
            return None
        rows = np.concatenate(pair)
        in_second = np.arange(len(rows)) >= len(pair[0])
        ruler, positions = discriminant(
            division.view.points[rows], in_second, division.fitted[rows]
        )
        valley = deepest_valley(positions)
        if valley is None:
            return None
        views = [witness[rows] for witness in division.witnesses]
        price = self._price(views[0], positions, in_second)
        evidence = valley.evidence() - price
        if discounted and evidence > 0 and self.touching[first, second]:
            evidence = (
                valley.evidence(_discount(valley, positions, views, division.view.radial)) - price
            )
        ruler = ruler._replace(zero=ruler.zero + ruler.unit * valley.window.mean())
        return Border(evidence, first, second, ruler) if evidence > 0 else None

    def _price(self, points: Floats, positions: Floats, in_second: np.ndarray) -> float:
        """The log of the number of tests that this one stands for.

        A chain of n cells can break by chance at any of n - 1 places, but only end to end;
        and a small cell leaves fewer windows to choose from.
        """
        n_cells, sides = len(self.members), (in_second, ~in_second)
        endwise = min(_share_along(points[side], positions[side]) for side in sides)
        size = min(side.sum() for side in sides) * n_cells / len(self.division.fitted)
        places = (1 + (n_cells - 2) * endwise) * np.sqrt(min(size, 1))
        return float(np.log(_SEARCH * self.division.n_tried * places))


def _share_along(points: Floats, positions: Floats) -> float:
    """The share of the rows' variance that their positions explain."""
    points, along = points - points.mean(axis=0), positions - positions.mean()
    return np.sum((along @ points) ** 2) / (along @ along * np.vdot(points, points) + 1e-300)


def _discount(valley: Valley, positions: Floats, views: list[Floats], nested: bool) -> float:
    """The share of the flanks' cross-section that runs through the valley: the least estimate."""

    def rows_in(low: float, high: float) -> Indices:
        rows = np.flatnonzero((positions > low) & (positions <= high))
        return rows[:: 1 + len(rows) // _MAX_PAIRED]

    (start, end), (left, right) = valley.window, valley.flanks
    flanks, inside = (rows_in(*left), rows_in(*right)), rows_in(start, end)
    slopes = rows_in(left[1], end), rows_in(start, right[0])
    along, shares = positions - positions.mean(), [1.0]
    # Only curves and sheets wind, and nested flanks differ in size and so cannot overlap.
    winding = not nested and np.mean([_dimension(views[0][flank]) for flank in flanks]) < 3
    for points in views:
        if winding:
            shares.append(_overlap(points[flanks[0]], points[flanks[1]]))
        if inside.size:
            sideways = points - np.outer(along, along @ points / (along @ along))
            for flank, slope in zip(flanks, slopes, strict=True):
                shares.append(_breadth(pdist(points[inside]), points[flank], len(flank) ** 0.5))
                # The slope down to the valley holds more rows, so it can show a thinner bridge.
                gaps = pdist(sideways[slope])[pdist(positions[slope, None]) < end - start]
                shares.append(_breadth(gaps, sideways[flank], np.cbrt(len(flank))))
    return min(shares)


def _breadth(gaps: Floats, flank: Floats, n_neighbors: float) -> float:
    """How broad the shape is where rows lie ``gaps`` apart, against its breadth at a flank.

    In a shape half as broad, twice as many pairs of rows are close.
    """
    share, flank_gaps = n_neighbors / len(flank), pdist(flank)
    rank = int(share * len(flank_gaps))
    radius = np.partition(flank_gaps, rank)[rank]
    # Two pairs added to both counts keep a handful of rows from deciding.
    return (share * len(gaps) + 2) / (np.sum(gaps < radius) + 2)


def _dimension(points: Floats) -> float:
    """The power by which the number of close pairs grows with distance."""
    near, far = np.quantile(pdist(points), [0.1, 0.4])
    return np.log(4) / np.log(far / near) if far > near > 0 else np.inf


def _overlap(left: Floats, right: Floats) -> float:
    """How well two flanks mingle when one is laid over the other; 1 is two thirds of chance.

    Two stretches of a curve or sheet that winds through many columns do not: they meet
    at one end.
    """
    points = np.vstack([left - left.mean(axis=0), right - right.mean(axis=0)])
    gaps = cdist(points, points, "sqeuclidean")
    np.fill_diagonal(gaps, np.inf)
    from_left, from_right = np.split(gaps.argmin(axis=1) >= len(left), [len(left)])
    crossings = max(from_left.mean() / len(right), (~from_right).mean() / len(left))
    return 1.5 * crossings * (len(points) - 1)
