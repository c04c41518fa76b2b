"""Whether the border between two groups of rows is a valley in density."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.distances import squared_distances
from skmanifoldcheck.inference._density import NEGLIGIBLE
from skmanifoldcheck.inference._rounding import MIN_ROWS
from skmanifoldcheck.inference.clusters._geometry import (
    CHANCE_CLEARANCE,
    are_strands,
    breadth,
    side_by_side,
    unfolded,
)
from skmanifoldcheck.inference.clusters._graph import STEP, Group
from skmanifoldcheck.inference.clusters._valleys import (
    Valley,
    deepest_valley,
    discriminant_scores,
    rescaled,
)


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
        rows = np.flatnonzero(np.bincount(np.concatenate([first, second, *others])))
        scores = rescaled(scores, first, second)[rows]
        return cls((first, second), rows, scores, deepest_valley(scores, n_places))

    def within(self, rows: Indices) -> "Border":
        """The same border, numbered as in a table of which ``rows`` were tested."""
        return self._replace(sides=(rows[self.sides[0]], rows[self.sides[1]]), rows=rows[self.rows])

    def weakness(self) -> tuple[float, float]:
        """For sorting: the p-value, and then the ratio."""
        valley = self.valley
        return valley.pvalue, valley.inside / (valley.beside * valley.exposure + 1e-9).min()


class _Facet(NamedTuple):
    """Two convex pieces that face each other, and the two cells round which they were drawn."""

    a: Group
    b: Group
    cells: tuple[int, int]


class _Trial(NamedTuple):
    """One way to test the border of two groups."""

    small: Group
    large: Group
    others: list[Group]
    alpha: float
    max_rows: float  # of a piece
    curved: bool  # whether borders are spheres


class BorderTest:
    """Tests the borders in one graph. ``multiplicity`` corrects for the choice of ``points``.

    Those are the graph's rows, in the coordinates to which discriminants are fitted.
    """

    def __init__(self, points: Floats, multiplicity: float = 1.0) -> None:
        self._points, self._multiplicity = points, multiplicity
        self._fit = cache(lambda a, b, curved: discriminant_scores(points, a.rows, b.rows, curved))

    def __call__(self, first: Group, second: Group, groups: list[Group], alpha: float) -> Border:
        """The border that decides. The work stops as soon as the answer at ``alpha`` is known.

        A large group may hold several that no one plane parts from a neighbour, and a border may
        bend more than a sphere. So one that fails is tried again between smaller pieces, and with
        spheres unless it is that of a large convex group with one that it touches.
        """
        small, large = sorted((first, second), key=len)
        others = [group for group in groups if group not in (small, large)]
        bent = not (small.is_convex and large.is_convex)
        trial = _Trial(small, large, others, alpha, np.inf, bent)
        border = self._weakest(trial)
        if border.valley.pvalue <= alpha:
            return border
        max_rows = min(STEP * len(small), max(map(len, border.sides)) / STEP if bent else np.inf)
        curved = bent or len(large) <= max_rows or not small.touches(large)
        again = self._weakest(trial._replace(max_rows=max_rows, curved=curved))
        return again if again.valley.pvalue < border.valley.pvalue else border

    def _weakest(self, trial: _Trial) -> Border:
        """Every test of every two pieces that face each other must hold."""
        borders = []
        for facet in _facing(trial.small, trial.large, trial.max_rows):
            for border in self._tests(facet, trial):
                if border.valley.pvalue > trial.alpha:
                    return border
                borders.append(border)
        return max(borders, key=Border.weakness)

    def _tests(self, facet: _Facet, trial: _Trial) -> Iterator[Border]:
        """The valley between two pieces, and then as seen in each way that could undo it."""
        a, b, small, large = facet.a, facet.b, trial.small, trial.large
        n_places = self._multiplicity * _n_places(a, b, small, large)
        between = self._between(a, b, trial, n_places)
        yield between
        if a.touches(b) and (along := self._end_to_end(facet, n_places)):
            yield along
        # Two wedges of one blob show a valley too, as the rows between them go to a third.
        link = small.link(large)
        if any(all(link >= each.link(other) for other in trial.others) for each in (small, large)):
            sides = [(a, b, large), (b, a, small)]
            if (a is small) != (b is large):  # a piece is blind to the rest of its own group
                sides = [sides[b is large]]
            around = self._around(*sides[0], trial)
            if sides[1:] and around.weakness() > between.weakness():
                around = min(around, self._around(*sides[1], trial), key=Border.weakness)
            yield around

    def _between(self, a: Group, b: Group, trial: _Trial, n_places: float) -> Border:
        """The valley on two pieces' discriminant, less what their shape explains if they touch."""
        scores = self._scores(a, b, trial.curved)
        border = Border.along(scores, a.rows, b.rows, n_places=n_places)
        if border.valley.pvalue == 1 or not a.touches(b):
            return border
        # Any bend crowds rows on the score, so the dip must then be proved more than negligible.
        is_bent = trial.curved or max(a.clearance, b.clearance) > CHANCE_CLEARANCE
        if not (is_bent or are_strands(a.graph.signal[a.rows], a.graph.signal[b.rows])):
            return border  # a neck between two blobs is a valley, however dense
        scores = rescaled(scores, a.rows, b.rows)
        share = breadth(scores, border.rows, border.valley.window, a.graph.neighbors)
        allowance = NEGLIGIBLE if is_bent else 1.0
        return border._replace(valley=deepest_valley(border.scores, n_places, share, allowance))

    def _end_to_end(self, facet: _Facet, n_places: float) -> Border | None:
        """The valley along two strands, if that is what the pieces are."""
        graph, first, second = facet.a.graph, facet.a.rows, facet.b.rows
        # Whitening hides a strand, so it is undone unless only it can show the gap.
        is_thin = side_by_side(graph.signal[first], graph.signal[second])
        points = self._points if is_thin else graph.signal
        left, right = (points[graph.members[cell]] for cell in facet.cells)
        i, j = divmod(squared_distances(left, right).argmin(), len(right))
        if (places := unfolded(points[first], points[second], (left[i] + right[j]) / 2)) is None:
            return None
        scores = np.zeros(len(points))
        scores[np.r_[first, second]] = places / places.std()
        return Border.along(scores, first, second, n_places=n_places)

    def _around(self, a: Group, b: Group, across: Group, trial: _Trial) -> Border:
        """The valley in each row's distance from the nearest of all the borders round a piece."""
        linked = [f.b for group in trial.others if a.link(group) for f in _facing(a, group, np.inf)]
        rest = [b, *(f.b for f in _facing(a, across, trial.max_rows))]
        rest += [piece for piece in linked if len(piece) >= MIN_ROWS]
        scores = np.max([self._scores(a, c, trial.curved) for c in rest], axis=0)
        return Border.along(scores, a.rows, *(c.rows for c in rest), n_places=self._multiplicity)

    def _scores(self, a: Group, b: Group, curved: bool) -> Floats:
        return self._fit(a, b, curved) if a.rows[0] < b.rows[0] else -self._fit(b, a, curved)


def _n_places(a: Group, b: Group, left: Group, right: Group) -> float:
    """At how many places among two groups' cells a border as broad as their pieces' could lie."""
    if a is left and b is right:
        return 1.0
    links = a.graph.links[np.ix_(a.cells, b.cells)]
    n_contacts = links.sum() ** 2 / np.sum(links**2) if links.any() else 1.0
    return max(1.0, (len(left.cells) + len(right.cells)) / n_contacts**2)


def _facing(left: Group, right: Group, max_rows: float) -> Iterator[_Facet]:
    """That of the most strongly linked cells, or else the nearest; then all others that touch."""
    pairs = np.ix_(left.cells, right.cells)
    pending = left.graph.links[pairs]
    if not pending.any():
        pending.flat[left.graph.distances[pairs].argmin()] = 1
    is_first = True
    while pending.any():
        i, j = divmod(int(pending.argmax()), len(right.cells))
        cells = left.cells[i], right.cells[j]
        a, b = left.piece(cells[0], max_rows), right.piece(cells[1], max_rows)
        if is_first or (min(len(a), len(b)) >= MIN_ROWS and a.touches(b)):
            yield _Facet(a, b, cells)
        pending[np.ix_(left.cells.searchsorted(a.cells), right.cells.searchsorted(b.cells))] = 0
        is_first = False
