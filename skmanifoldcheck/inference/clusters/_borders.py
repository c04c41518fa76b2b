"""Whether the border between two groups of rows is a valley in density."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.inference._density import NEGLIGIBLE
from skmanifoldcheck.inference._rounding import MIN_ROWS
from skmanifoldcheck.inference.clusters._geometry import (
    CHANCE_CLEARANCE,
    breadth,
    side_by_side,
    straightness,
    unfolded,
)
from skmanifoldcheck.inference.clusters._graph import Group
from skmanifoldcheck.inference.clusters._valleys import (
    Valley,
    deepest_valley,
    discriminant_scores,
    rescaled,
)

LIKE_SIZE = 1.5  # two like clusters in one group make it twice the size of a third


class Border(NamedTuple):
    """The rows on two sides of a border, the scores of all that were counted, and their valley."""

    sides: tuple[Indices, Indices]
    rows: Indices
    scores: Floats
    valley: Valley

    @classmethod
    def along(
        cls, scores: Floats, first: Indices, second: Indices, *others: Indices, n_places: float
    ) -> "Border":
        """The border on given scores, one of ``n_places`` at which it might have been drawn."""
        rows = np.concatenate([first, second, *others])
        scores = rescaled(scores, first, second)[rows]
        return cls((first, second), rows, scores, deepest_valley(scores, n_places))

    def within(self, rows: Indices) -> "Border":
        """The same border, numbered as in a table of which ``rows`` were tested."""
        return self._replace(sides=(rows[self.sides[0]], rows[self.sides[1]]), rows=rows[self.rows])

    @property
    def weakness(self) -> tuple[float, float]:
        """For sorting: the p-value, and then the ratio."""
        valley = self.valley
        return valley.pvalue, valley.inside / (valley.beside * valley.exposure + 1e-9).min()


class BorderTest:
    """Tests the borders in one graph. ``multiplicity`` corrects for the choice of ``points``.

    Those are the graph's rows, in the coordinates to which discriminants are fitted.
    """

    def __init__(self, points: Floats, multiplicity: float = 1.0) -> None:
        self._multiplicity = multiplicity
        self._fit = cache(lambda a, b, curved: discriminant_scores(points, a.rows, b.rows, curved))

    def _scores(self, a: Group, b: Group, curved: bool) -> Floats:
        return self._fit(a, b, curved) if a.rows[0] < b.rows[0] else -self._fit(b, a, curved)

    def __call__(self, first: Group, second: Group, groups: list[Group], alpha: float) -> Border:
        """The border that decides. The work stops as soon as the answer at ``alpha`` is known.

        A large group may hold several that are not separate themselves, and that no one plane parts
        from a neighbour. So it is tried again in pieces of about the other's size, and with spheres
        for borders if the two do not touch.
        """
        small, large = sorted((first, second), key=len)
        others = [group for group in groups if group not in (small, large)]
        links = (small, small.link(large)), (large, large.link(small))
        is_nearest = any(all(link >= a.link(other) for other in others) for a, link in links)
        bent = not (small.is_convex and large.is_convex)
        facets = _Facets(self._scores, bent, others if is_nearest else None, self._multiplicity)
        coarse = large.pieces()
        border = facets.weakest(small.pieces(), coarse, alpha)
        if border.valley.pvalue <= alpha:
            return border
        fine, curved = large.pieces(LIKE_SIZE * len(small)), bent or not small.touches(large)
        if (fine, curved) == (coarse, bent):
            return border
        again = facets._replace(curved=curved).weakest(small.pieces(), fine, alpha)
        return again if again.valley.pvalue < border.valley.pvalue else border


class _Facets(NamedTuple):
    """The tests between the convex pieces of two groups, all of which must hold."""

    scores: Callable[[Group, Group, bool], Floats]
    curved: bool  # whether borders are spheres
    others: list[Group] | None  # the other groups, if one of the two is the other's nearest
    multiplicity: float

    def weakest(self, left: list[Group], right: list[Group], alpha: float) -> Border:
        borders, pieces = [], left + right
        for a, b in _facing(left, right):
            n_places = self.multiplicity * (_n_places(a, b, pieces) if len(pieces) > 2 else 1)
            border = self._between(a, b, n_places)
            if border.valley.pvalue <= alpha and (along := _end_to_end(a, b, n_places)):
                border = max(border, along, key=_weakness)
            # Two wedges of one blob show a valley too, as the rows between them go to a third.
            if border.valley.pvalue <= alpha and self.others is not None:
                # Look from a whole group if there is one: a piece is blind to its own group.
                sides = sorted([(a, b, right), (b, a, left)], key=lambda side: -len(side[2]))
                around = self._around(*sides[0], self.others)
                if around.weakness > border.weakness and (len(left) > 1) == (len(right) > 1):
                    around = min(around, self._around(*sides[1], self.others), key=_weakness)
                border = max(border, around, key=_weakness)
            borders.append(border)
            if border.valley.pvalue > alpha:
                break
        return max(borders, key=_weakness)

    def _between(self, a: Group, b: Group, n_places: float) -> Border:
        """The valley between two pieces, less what their shape explains if they touch."""
        border = Border.along(self.scores(a, b, self.curved), a.rows, b.rows, n_places=n_places)
        if border.valley.pvalue == 1 or not a.touches(b):
            return border
        signal = discriminant_scores(a.graph.views[0], a.rows, b.rows, self.curved)
        shares = breadth(rescaled(signal, a.rows, b.rows), border.rows, a.graph.signal_neighbors)
        # A bend crowds rows on the discriminant even where none shows it, so the dip must then be
        # proved to be more than negligible. Convex groups may differ in density; the denser judges.
        is_bent = self.curved or max(a.clearance, b.clearance) > CHANCE_CLEARANCE
        if not self.curved:
            bends = [straightness(a.graph.views[0][g.rows], signal[g.rows]) for g in (a, b)]
            shares = np.minimum(shares.max(), bends)
        discounts = shares, NEGLIGIBLE if is_bent else 1.0
        return border._replace(valley=deepest_valley(border.scores, n_places, *discounts))

    def _around(self, a: Group, b: Group, with_b: list[Group], others: list[Group]) -> Border:
        """The valley in each row's distance from the nearest of all the borders round a piece."""
        pieces = with_b + [piece for group in others if a.link(group) for piece in group.pieces()]
        rest = [b] + [c for c in pieces if c is not b and len(c) >= MIN_ROWS and a.link(c)]
        scores = np.max([self.scores(a, c, self.curved) for c in rest], axis=0)
        return Border.along(scores, a.rows, *(c.rows for c in rest), n_places=self.multiplicity)


def _end_to_end(a: Group, b: Group, n_places: float) -> Border | None:
    """The valley along two strands, if that is what the pieces are."""
    view, data = a.graph.views[0], a.graph.views[-1]
    if not a.touches(b) or side_by_side(data[a.rows], data[b.rows]):
        return None
    if (places := unfolded(view[a.rows], view[b.rows])) is None:
        return None
    scores = np.zeros(len(view))
    scores[np.r_[a.rows, b.rows]] = places / places.std()
    return Border.along(scores, a.rows, b.rows, n_places=n_places)


def _n_places(a: Group, b: Group, pieces: list[Group]) -> float:
    """At how many places among the pieces' cells a border as broad as that of two could lie."""
    links = a.graph.links[np.ix_(a.cells, b.cells)]
    n_contacts = links.sum() ** 2 / np.sum(links**2) if links.any() else 1.0
    return max(1.0, sum(len(piece.cells) for piece in pieces) / n_contacts**2)


def _weakness(border: Border) -> tuple[float, float]:
    return border.weakness


def _facing(left: list[Group], right: list[Group]) -> Iterator[tuple[Group, Group]]:
    """The most strongly linked pair of pieces, or else the nearest; then all others that touch."""
    left, right = ([p for p in side if len(p) >= MIN_ROWS] or side for side in (left, right))
    first, *others = sorted(
        product(left, right),
        key=lambda pair: (-pair[0].link(pair[1]), np.linalg.norm(pair[0].center - pair[1].center)),
    )
    yield first
    yield from ((a, b) for a, b in others if a.link(b) and a.touches(b))
