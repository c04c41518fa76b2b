"""How many loops are real."""

from dataclasses import dataclass, field

import numpy as np

from skmanifoldcheck._parallel import serial_blas
from skmanifoldcheck._validation import Floats, Seed, Table
from skmanifoldcheck.distances import Metric
from skmanifoldcheck.inference._sample import Sample, prepare
from skmanifoldcheck.inference.holes._candidates import widest_gap
from skmanifoldcheck.inference.holes._emptiness import rim_rows
from skmanifoldcheck.inference.holes._landmarks import landmark_sets
from skmanifoldcheck.inference.holes._search import Hole, HoleTest, Search
from skmanifoldcheck.inference.holes._views import View, linear_views

_NULL = (
    "The rows may be skewed, curved or clustered, but no rim of rows without a clear gap is "
    "denser all the way round than the hole that it surrounds."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class LoopTest(HoleTest):
    """The outcome of `loop_test`. Loops are in the order of their p-values.

    Attributes
    ----------
    count : int
        The number of independent loops: above 0 exactly when ``pvalue <= alpha``.
    pvalue : float
        The p-value of the clearest loop, corrected for the search.
    statistic, threshold : float
        Minus the logarithms of the p-value and of ``alpha``.
    borderline : bool
        Whether a loop, counted or not, has a p-value within a factor of 10 of ``alpha``.
    ratio, ratio_low, ratio_high : ndarray of shape (count,)
        The density in each hole over that of its rim's sparsest sector, with a 90% interval.
    stability : ndarray of shape (count,)
        The share of resamples that find each loop again.
    rows : tuple of ndarray
        The tested rows that surround each hole, with their copies.
    widest_gap : ndarray of shape (count,)
        The widest angle between those rows, in radians. The rim is closed to within this.
    angles : ndarray of shape (n_samples, count)
        Every row's angle round each loop, in radians.
    planes : tuple of ndarray of shape (n_samples, 2)
        For each loop, a view of all rows in which it opens. It is linear, but for the tube of a
        torus, which is shown in cross-section.
    plane : ndarray of shape (n_samples, 2)
        The first of those; without a loop, the leading principal components.
    null : str
        The null hypothesis, in words.
    n_rows_used : int
        How many rows were tested, after sampling and counting copies once.
    """

    widest_gap: Floats
    angles: Floats = field(repr=False)


def loop_test(
    X: Table,
    *,
    metric: Metric = "euclidean",
    alpha: float = 0.05,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> LoopTest:
    """Count the loops: closed rims of rows round holes that are emptier than chance allows.

    Persistent homology proposes loops in several views of the table. One counts if too few
    rows fill it, and if its rim has no gap. So a ring counts 1, a torus and a figure eight 2,
    and an arc, a helix, a sphere and clusters set round a circle 0. See :doc:`/methods/loops`.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
        Taken as given, not standardised. Of a long table 6,000 rows are tested, and all get
        angles. Fewer than 16 distinct rows have no loop.
    metric : str or callable, default="euclidean"
        One of scipy's names, a callable, ``"precomputed"``, ``"geodesic"``, ``"diffusion"``
        or ``"resistance"``.
    alpha : float, default=0.05
        The highest chance of finding a loop where there is none.
    random_state : int, Generator or RandomState, default=0
        Seeds the resamples behind ``stability``, and nothing else.
    n_jobs : int, optional
        Workers. The result does not depend on it.

    Returns
    -------
    LoopTest

    Examples
    --------
    >>> from skmanifoldcheck.datasets import make_shape
    >>> loop_test(make_shape("thick_ring", random_state=0).X).count
    1
    >>> loop_test(make_shape("helix", random_state=0).X).count
    0
    """
    sample = prepare(X, metric, n_jobs=n_jobs)
    return find_loops(sample, alpha=alpha, random_state=random_state, n_jobs=n_jobs)


@serial_blas
def find_loops(
    sample: Sample, *, alpha: float = 0.05, random_state: Seed = 0, n_jobs: int | None = None
) -> LoopTest:
    """`loop_test` on a prepared table."""
    search = Search(sample, 1, alpha, n_jobs)
    holes = search.holes()
    if len(search.significant(holes)) == 1:
        holes = sorted(holes + _round_tube(search, holes[0]), key=lambda hole: hole.pvalue)
    loops = search.significant(holes)
    angles = [_angles(loop.candidate.directions_of(search.in_view(loop))) for loop in loops]
    return LoopTest(
        null=_NULL,
        widest_gap=np.array([_widest_gap(loop) for loop in loops]),
        angles=np.reshape(angles, (len(loops), len(sample.coordinates))).T,
        **search.fields(holes, random_state),
    )


def _angles(directions: Floats) -> Floats:
    return np.arctan2(directions[:, 1], directions[:, 0])


def _widest_gap(loop: Hole) -> float:
    return widest_gap(loop.candidate.directions[rim_rows(loop.candidate, loop.ball)])


def _round_tube(search: Search, loop: Hole) -> list[Hole]:
    """A second loop that shows once all rows are turned about the first one's axis.

    A thinly sampled torus has chance holes as wide as its tube, and they hide it from a diagram.
    """
    data, circle = loop.candidate.landmarks.data, loop.candidate.directions
    if data.points.shape[1] < 3:
        return []
    origin = data.points.mean(axis=0)
    to_plane = np.linalg.lstsq(data.points - origin, circle)[0]
    from_plane = np.linalg.lstsq((data.points - origin) @ to_plane, data.points - origin)[0]

    def section(points: Floats) -> Floats:
        in_plane = (points - origin) @ to_plane
        radii = np.linalg.norm(in_plane + circle.mean(axis=0), axis=1) * np.linalg.norm(
            from_plane, 2
        )
        return np.column_stack([radii, points - origin - in_plane @ from_plane])

    views = linear_views(section(data.points))
    if not views:
        return []
    view = View(views[1].points, lambda rows: views[1].project(section(data.project(rows))))
    return search.best(loop.places, landmark_sets(view, views[0]), [loop])[:1]
