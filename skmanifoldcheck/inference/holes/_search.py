"""The search for holes of one degree, which the tests for loops and for voids share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from skmanifoldcheck._parallel import thread_map
from skmanifoldcheck._validation import Floats, Indices, Seed, check_number, make_rng
from skmanifoldcheck.inference._density import DensityRatio, density_ratio, is_borderline, surprisal
from skmanifoldcheck.inference._result import ShapeTest
from skmanifoldcheck.inference._sample import Sample
from skmanifoldcheck.inference.holes._candidates import Candidate, propose
from skmanifoldcheck.inference.holes._closure import rim_is_closed, shell_is_closed
from skmanifoldcheck.inference.holes._emptiness import (
    Ball,
    emptiest_ball,
    pvalue_in_data,
    rim_rows,
)
from skmanifoldcheck.inference.holes._landmarks import Landmarks, landmark_sets, pieces_of

N_FOLDS = 5  # a resample leaves out one fold, and so has nearly the power of the whole


class Hole(NamedTuple):
    """A candidate, with its counts and its corrected p-value."""

    candidate: Candidate
    ball: Ball
    places: Indices  # of its piece in the sample
    in_view: float  # corrected for the search
    in_data: float = 0.0  # until it is known

    @property
    def pvalue(self) -> float:
        return max(self.in_view, self.in_data)

    @property
    def ratio(self) -> DensityRatio:
        return density_ratio(self.ball.inside, self.ball.beside, self.ball.exposure)


@dataclass(frozen=True, eq=False, kw_only=True)
class HoleTest(ShapeTest):
    """What `LoopTest` and `VoidTest` share."""

    borderline: bool
    ratio: Floats
    ratio_low: Floats
    ratio_high: Floats
    stability: Floats
    rows: tuple[Indices, ...] = field(repr=False)
    planes: tuple[Floats, ...] = field(repr=False)


@dataclass(frozen=True)
class Search:
    """A sample, and how its holes of one degree are judged."""

    sample: Sample
    degree: int
    alpha: float
    n_jobs: int | None

    def __post_init__(self) -> None:
        check_number(self.alpha, "alpha", low=0, high=1, strict=True)

    def holes(self) -> list[Hole]:
        """The confirmed holes of the whole sample or of its pieces, whichever show more."""
        whole, *pieces = (self.best(*piece) for piece in pieces_of(self.sample))
        apart = [hole for piece in pieces for hole in piece]
        # A rim that was found in one piece takes in no rows of the others.
        is_enough = len(self.significant(apart)) >= max(1, len(self.significant(whole)))
        holes = apart if is_enough else max(whole, apart, key=self._strength)
        return sorted(holes, key=lambda hole: hole.pvalue)

    def best(
        self, places: Indices, sets: Iterable[Landmarks], known: Sequence[Hole] = ()
    ) -> list[Hole]:
        """The confirmed holes of the one diagram that shows most, other than the known ones."""
        diagrams = thread_map(partial(self._counted, places), sets, self.n_jobs)
        best: list[Hole] = []
        for holes in sorted(diagrams, key=self._strength, reverse=True):
            if self._strength(holes) <= self._strength(best):
                break  # confirming only weakens
            best = max(best, self._confirmed(holes, known), key=self._strength)
        return best

    def significant(self, holes: Iterable[Hole]) -> list[Hole]:
        return [hole for hole in holes if hole.pvalue <= self.alpha]

    def fields(self, holes: Sequence[Hole], random_state: Seed) -> dict[str, Any]:
        """The fields of a `HoleTest`, but for its null."""
        sample, counted, rng = self.sample, self.significant(holes), make_rng(random_state)
        pvalue = float(min((hole.pvalue for hole in holes), default=1))
        ratios = np.reshape([hole.ratio for hole in counted], (-1, len(DensityRatio._fields)))
        planes = tuple(hole.candidate.plane(self.in_view(hole))[0] for hole in counted)
        rims = (hole.places[rim_rows(hole.candidate, hole.ball)] for hole in counted)
        return {
            "count": len(counted),
            "pvalue": pvalue,
            "statistic": surprisal(pvalue),
            "threshold": surprisal(self.alpha),
            "borderline": any(is_borderline(hole.pvalue, self.alpha) for hole in holes),
            "ratio": ratios[:, 0],
            "ratio_low": ratios[:, 1],
            "ratio_high": ratios[:, 2],
            "stability": np.array([self._stability(hole, counted, rng) for hole in counted]),
            "rows": tuple(np.flatnonzero(np.isin(sample.stand_ins, rim)) for rim in rims),
            "planes": planes,
            "plane": planes[0] if planes else _principal_plane(sample),
            "n_rows_used": len(pieces_of(sample)[0].places),
        }

    def in_view(self, hole: Hole) -> Floats:
        """Every row of the table in a hole's view."""
        return hole.candidate.landmarks.view.project(self.sample.coordinates)

    @cached_property
    def _n_diagrams(self) -> int:
        pieces = pieces_of(self.sample)
        return sum(one.shows(self.degree) for piece in pieces for one in piece.landmark_sets)

    def _counted(self, places: Indices, landmarks: Landmarks) -> list[Hole]:
        """A diagram's candidates that look empty, with Bonferroni over diagrams and their bars."""
        holes = [
            Hole(candidate, ball, places, ball.pvalue * self._n_diagrams * candidate.n_bars)
            for candidate in propose(landmarks, self.degree)
            if (ball := emptiest_ball(candidate))
        ]
        return sorted((hole for hole in holes if hole.pvalue < 1), key=lambda hole: hole.pvalue)

    def _confirmed(self, holes: Iterable[Hole], known: Sequence[Hole]) -> list[Hole]:
        """The holes that are closed, distinct, and empty in the data too."""
        confirmed, is_closed = list(known), rim_is_closed if self.degree == 1 else shell_is_closed
        for hole in holes:
            candidate, others = hole.candidate, [other.candidate for other in confirmed]
            in_data = pvalue_in_data(candidate, hole.ball)
            if in_data < 1 and is_closed(candidate, others):
                confirmed.append(hole._replace(in_data=in_data))
        return confirmed[len(known) :]

    def _strength(self, holes: Sequence[Hole]) -> tuple[int, float]:
        return len(self.significant(holes)), -min((hole.pvalue for hole in holes), default=1)

    def _stability(self, hole: Hole, counted: Sequence[Hole], rng: np.random.Generator) -> float:
        """The share of resamples whose own landmarks, in the hole's view, show it again.

        A loop is known again by its angles. A void may be placed anywhere along a tube, so it is
        found if as many voids are as rank with it or before it.
        """
        rank = sum(h.places is hole.places and h.pvalue < hole.pvalue for h in counted)
        view, data = hole.candidate.landmarks.view, hole.candidate.landmarks.data
        folds = rng.permutation(len(hole.places)) % N_FOLDS
        on_rim = np.isin(np.arange(len(folds)), rim_rows(hole.candidate, hole.ball))

        def is_found(fold: int) -> bool:
            kept = folds != fold
            fewer = {whole: whole.take(kept) for whole in (view, data)}
            sets = landmark_sets(fewer[view], fewer[data])
            diagrams = (self._counted(hole.places[kept], landmarks) for landmarks in sets)
            if self.degree == 2:
                return any(len(self.significant(self._confirmed(d, ()))) > rank for d in diagrams)
            before = hole.candidate.directions[kept & on_rim]
            return any(
                _agree(before, other.candidate.directions[on_rim[kept]])
                and self.significant(self._confirmed([other], ()))
                for other in chain.from_iterable(diagrams)
            )

        return float(np.mean(thread_map(is_found, range(N_FOLDS), self.n_jobs)))


def _agree(first: Floats, second: Floats) -> bool:
    """Whether two sets of directions vary together, once one is turned to match the other."""
    covariance = (first - first.mean(axis=0)).T @ second / len(first)
    return bool(np.linalg.norm(covariance, "nuc") > 0.5)


def _principal_plane(sample: Sample) -> Floats:
    plane = np.zeros((len(sample.coordinates), 2))
    if len(sample.points) > 1:
        scores = sample.spectrum.project(sample.coordinates, 2)
        plane[:, : scores.shape[1]] = scores
    return plane
