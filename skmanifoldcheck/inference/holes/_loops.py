"""How many loops are real."""

from dataclasses import dataclass, field

import numpy as np

from skmanifoldcheck._validation import Floats, Seed, Table
from skmanifoldcheck.distances import Metric
from skmanifoldcheck.inference._result import ShapeTest
from skmanifoldcheck.inference.holes._cycles import find_loops
from skmanifoldcheck.inference.holes._holes import search
from skmanifoldcheck.inference.holes._tubes import angles_round_tube

_NULL = (
    "The rows may be skewed, curved or clustered, but they have no closed rim round a hole that "
    "holds under a third of the rim's density."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class LoopTest(ShapeTest):
    """The outcome of `loop_test`.

    Attributes
    ----------
    count : int
        The number of independent loops: above 0 exactly when ``pvalue <= alpha``.
    pvalue : float
        The p-value of the emptiest hole with a closed rim, corrected for the search.
    statistic : float
        The log likelihood ratio for that hole, less the price of the search; at least 0.
    threshold : float
        The statistic at which the p-value is ``alpha``.
    angles : ndarray of shape (n_samples, count)
        Every row's angle round each loop, in radians.
    null : str
        The null hypothesis, in words.
    n_rows_used : int
        How many rows were tested, after sampling and counting copies once.
    plane : ndarray of shape (n_samples, 2)
        A linear view of all rows in which the first loop opens; without one, the leading
        principal components.
    """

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
        Seeds the sample and the spreading of rounded values.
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
    found = search(
        X, 1, find_loops, metric=metric, alpha=alpha, random_state=random_state, n_jobs=n_jobs
    )
    angles = [loop.angles(found.points) for loop in found.holes]
    if len(found.holes) == 1:
        angles += angles_round_tube(found.holes[0], found.level, found.points)
    return LoopTest(
        count=len(angles),
        null=_NULL,
        angles=np.reshape(angles, (len(angles), len(found.points))).T,
        **found.fields,
    )
