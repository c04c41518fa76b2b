"""Persistence diagrams and circular coordinates of a table."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from math import comb
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin, clone
from sklearn.utils.validation import check_is_fitted

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._rows import wild_radii
from skmanifoldcheck._validation import (
    Floats,
    Indices,
    Table,
    all_or_nothing,
    check_choice,
    check_number,
    validate_table,
)
from skmanifoldcheck.distances import Metric, MetricSpace, MetricTagsMixin, metric_space
from skmanifoldcheck.topology._circular import interpolate, loop_angles
from skmanifoldcheck.topology._classes import Records
from skmanifoldcheck.topology._edges import ends
from skmanifoldcheck.topology._filtration import RipsFiltration, check_exact, most_rows
from skmanifoldcheck.topology._landmarks import error_bound

# By the highest degree: the most rows that "auto" takes whole, and its landmarks beyond that.
# On nearly random distances, the time for loops grows with about the fifth power of the rows.
_AUTO = {0: (3_000, 1_000), 1: (3_000, 1_000), 2: (500, 400)}
_AUTO_SIMPLICES = comb(500, 3)
_ROUND_OFF = 1e-9  # a bar this short, relative to its death, is an accident of rounding
_N_PROFILE_COLUMNS = 256
_SPECTRAL_METRICS = ("diffusion", "resistance")


def rows_used(n_rows: int, degree: int, coefficients: int, n_landmarks: int | str | None) -> int:
    """How many rows a diagram is computed on."""
    check_exact(0, degree, coefficients)
    if isinstance(n_landmarks, str):
        check_choice(n_landmarks, "n_landmarks", ["auto"])
        most, beyond = _AUTO.get(degree) or (most_rows(degree, _AUTO_SIMPLICES),) * 2
        return n_rows if n_rows <= most else beyond
    if n_landmarks is not None:
        check_number(n_landmarks, "n_landmarks", integer=True, low=1)
        n_rows = min(n_rows, n_landmarks)
    check_exact(n_rows, degree, coefficients)
    return n_rows


@dataclass(eq=False)
class _CircularCoordinates:
    """Gives rows their angles. The costly part waits until the first rows come."""

    space: MetricSpace
    rows: Indices
    loops: Records
    n_loops: int
    table: MetricSpace | None  # the same rows under the distance that sets the angles' pace

    @cached_property
    def angles(self) -> Floats:
        D, lengths = self.space.pairwise(self.rows), self.table.pairwise() if self.table else None
        return loop_angles(D, self.loops, np.arange(self.n_loops), lengths)

    def read(self, X: Table) -> Floats:
        blocks = row_blocks(X.shape[0], len(self.rows))
        parts = [interpolate(self.angles, self.space.cross(X[b], self.rows)) for b in blocks]
        return np.concatenate(parts)


class RipsPersistence(
    MetricTagsMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator
):
    """The pieces, loops and voids of a table at every scale, and each row's angle round a loop.

    Rows closer than a growing radius are joined, and every clique is filled in (the Vietoris-Rips
    filtration). Each piece, loop or void gives a bar, from the radius at which it appears to the
    radius at which it vanishes.

    Parameters
    ----------
    metric : str or callable, default="euclidean"
        A name from `scipy.spatial.distance`, a function of two rows, ``"precomputed"``,
        ``"geodesic"``, ``"diffusion"`` or ``"resistance"``.
    max_dimension : int, default=1
        The highest degree: 0 for connected pieces, 1 for loops, 2 for voids, and so on. Degrees
        above 2 need gudhi.
    coefficients : int, default=2
        The prime modulo which the diagrams are computed; an odd one needs gudhi. It matters only
        for twisted shapes, such as a Klein bottle. `transform` always reads the loops mod 2.
    n_landmarks : "auto", int or None, default="auto"
        The most rows to use, chosen to cover the table evenly. ``None`` uses every row, up to
        10,000 (1,000 with voids). ``"auto"`` uses every row up to 3,000 (500 with voids), and
        1,000 (400) landmarks beyond. In degree 3 these limits are 252 and 150 rows, and they fall
        further with the degree.
    n_loops : int, default=1
        The number of loops, longest bar first, that `transform` gives an angle for.

    Attributes
    ----------
    diagrams_ : list of ndarray of shape (n_bars, 2)
        Birth and death for each degree from 0, longest bar first. The infinite bar is kept.
    birth_edges_, death_edges_ : list of ndarray of int of shape (n_bars, 2)
        For each bar of ``diagrams_``, the two rows of X whose edge begins or ends it. A piece
        begins with one of its rows, given twice, and the infinite bar ends with (-1, -1).
    error_bound_ : float
        No diagram is farther from the exact one in bottleneck distance; 0 when exact.
    landmarks_ : ndarray of shape (n_landmarks,)
        The rows that were used.
    n_features_in_ : int
    feature_names_in_ : ndarray of shape (n_features_in_,)

    See Also
    --------
    skmanifoldcheck.inference.loop_test : Whether a loop is more than chance.

    References
    ----------
    Kapulkin and Kershaw (2026), "RedZeD: Computing persistent homology by Reduction to Zero
    Differentials", arXiv:2606.06310, describes a related sweep.

    Examples
    --------
    >>> import numpy as np
    >>> angles = np.linspace(0, 2 * np.pi, 30, endpoint=False)
    >>> ring = np.column_stack([np.cos(angles), np.sin(angles)])
    >>> rips = RipsPersistence().fit(ring)
    >>> rips.diagrams_[1].round(2)
    array([[0.21, 1.73]])
    >>> rips.transform(ring).shape
    (30, 2)
    """

    def __init__(
        self,
        metric: Metric = "euclidean",
        *,
        max_dimension: int = 1,
        coefficients: int = 2,
        n_landmarks: int | str | None = "auto",
        n_loops: int = 1,
    ) -> None:
        self.metric = metric
        self.max_dimension = max_dimension
        self.coefficients = coefficients
        self.n_landmarks = n_landmarks
        self.n_loops = n_loops

    @all_or_nothing
    def fit(self, X: Table, y: None = None) -> Self:
        """Compute the diagrams of X, of shape (n_samples, n_features)."""
        check_number(self.n_loops, "n_loops", integer=True, low=1)
        X = validate_table(self, X, accept_sparse=True)
        n_used = rows_used(X.shape[0], self.max_dimension, self.coefficients, self.n_landmarks)
        space = metric_space(X, self.metric)
        if n_used == space.n_rows:
            self.landmarks_, D, self.error_bound_ = np.arange(n_used), space.pairwise(), 0.0
        else:
            landmarks = space.landmarks(n_used)
            self.landmarks_, D = landmarks.indices, space.pairwise(landmarks.indices)
            self.error_bound_ = error_bound(space, self.metric, landmarks, D)
        filtration = RipsFiltration(
            D, self.max_dimension, coefficients=self.coefficients, check_input=False
        )
        self.diagrams_ = filtration.diagrams
        rows = np.append(self.landmarks_, -1)
        self.birth_edges_ = [rows[edges[:, 0]] for edges in filtration.edges]
        self.death_edges_ = [rows[edges[:, 1]] for edges in filtration.edges]
        leading = filtration.loops[: self.n_loops]
        births, deaths = D[ends(leading["birth"])], D[ends(leading["death"])]
        n_found = int(np.count_nonzero(deaths - births > _ROUND_OFF * deaths))
        # A random walk's distances jump wherever the graph happens to be thin.
        table = metric_space(X[self.landmarks_]) if self.metric in _SPECTRAL_METRICS else None
        self._angles = _CircularCoordinates(
            space, self.landmarks_, filtration.loops, n_found, table
        )
        self._n_features_out = 2 * self.n_loops
        return self

    def transform(self, X: Table) -> Floats:
        """The cosine and sine of each row's angle round the leading loops.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Fitted or new rows.

        Returns
        -------
        ndarray of shape (n_samples, 2 * n_loops)
            Cosine and sine for the first loop, then for the second, and so on. Where the fitted
            table has no such loop both are 0, with a warning.
        """
        check_is_fitted(self)
        X = validate_table(self, X, reset=False, accept_sparse=True)
        angles = np.full((X.shape[0], self._n_features_out // 2), np.nan)
        if self._angles.n_loops:
            angles[:, : self._angles.n_loops] = self._angles.read(X)
        if n_missing := np.isnan(angles[0]).sum():
            warnings.warn(
                f"The fitted table has no loop to give an angle for {n_missing} of "
                f"n_loops={angles.shape[1]}; those columns are zeros.",
                stacklevel=2,
            )
        return np.nan_to_num(np.stack([np.cos(angles), np.sin(angles)], 2).reshape(len(angles), -1))

    def score(self, X: Table, y: None = None) -> float:
        """The prominence of the leading loop among the rows of X, from 0 (no loop) to 1.

        It is the longest H1 bar of these rows as a share of their enclosing radius, by which
        every loop has died, so it does not depend on units; wild rows are left out of the radius.
        It ranks settings and is no test: noise has loops too, and
        :func:`~skmanifoldcheck.inference.loop_test` tells them apart.
        """
        check_is_fitted(self)
        X = validate_table(self, X, reset=False, accept_sparse=True)
        scorer = clone(self).set_params(max_dimension=1)
        if self.metric == "precomputed" and (len(X) != X.shape[1] or X.trace() > 1e-6 * X.max()):
            # Held-out rows come only as distances to fitted ones. By the triangle inequality, two
            # rows are at least as far apart as those differ, and about that far.
            X = X[:, self._angles.space.landmarks(_N_PROFILE_COLUMNS).indices]
            scorer.set_params(metric="chebyshev")
        return scorer.fit(X)._prominence()

    def _prominence(self) -> float:
        birth, death = self.diagrams_[1][0] if len(self.diagrams_[1]) else (0, 0)
        if death - birth <= _ROUND_OFF * death:
            return 0.0
        D = self._angles.space.pairwise(self.landmarks_)
        tame = ~wild_radii(D[self.death_edges_[1][0, 0] == self.landmarks_][0])
        return float((death - birth) / D[np.ix_(tame, tame)].max(axis=1).min())

    def get_feature_names_out(self, input_features: Table = None) -> np.ndarray:
        """The names ``loop0_cos``, ``loop0_sin``, ``loop1_cos`` and so on."""
        columns = range(len(super().get_feature_names_out(input_features)))
        return np.array([f"loop{i // 2}_{'sin' if i % 2 else 'cos'}" for i in columns], object)
