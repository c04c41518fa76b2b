"""How many voids are real."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from skmanifoldcheck._validation import Seed, Table
from skmanifoldcheck.distances import Metric
from skmanifoldcheck.inference._result import ShapeTest
from skmanifoldcheck.inference.holes._holes import search
from skmanifoldcheck.inference.holes._shells import find_voids

_NULL = (
    "The rows may be skewed, curved, clustered or looped, but they have no closed shell round a "
    "hole that holds under a third of the shell's density."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class VoidTest(ShapeTest):
    """The outcome of `void_test`.

    Attributes
    ----------
    count : int
        The number of voids: above 0 exactly when ``pvalue <= alpha``.
    pvalue : float
        The p-value of the emptiest hole with a closed shell, corrected for the search.
    statistic : float
        The log likelihood ratio for that hole, less the price of the search; at least 0.
    threshold : float
        The statistic at which the p-value is ``alpha``.
    null : str
        The null hypothesis, in words.
    n_rows_used : int
        How many rows were tested, after sampling and counting copies once.
    plane : ndarray of shape (n_samples, 2)
        All rows in the widest plane through the first void's centre; without a void, the
        leading principal components.
    in_slice : ndarray of shape (n_samples,)
        Which rows lie near that plane, and so show the void as a ring; without a void, all.
    """

    in_slice: NDArray[np.bool_] = field(repr=False)


def void_test(
    X: Table,
    *,
    metric: Metric = "euclidean",
    alpha: float = 0.05,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> VoidTest:
    """Count the voids: closed shells of rows round holes that are emptier than chance allows.

    Persistent homology proposes voids in several views of the table. One counts if too few
    rows lie in it, and if its shell has no opening. So a sphere counts 1, and a filled ball,
    a bowl and clusters set on a sphere 0. See :doc:`/methods/loops`.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
        Taken as given, not standardised. Of a long table 6,000 rows are tested.
    metric : str or callable, default="euclidean"
        As in `loop_test`.
    alpha : float, default=0.05
        The highest chance of finding a void where there is none.
    random_state : int, Generator or RandomState, default=0
        Seeds the sample and the spreading of rounded values.
    n_jobs : int, optional
        Workers. The result does not depend on it.

    Returns
    -------
    VoidTest

    Examples
    --------
    >>> from skmanifoldcheck.datasets import make_shape
    >>> void_test(make_shape("sphere", random_state=0).X).count
    1
    >>> void_test(make_shape("ball", random_state=0).X).count
    0
    """
    found = search(
        X, 2, find_voids, metric=metric, alpha=alpha, random_state=random_state, n_jobs=n_jobs
    )
    voids, points = found.holes, found.points
    in_slice = voids[0].in_slice(points) if voids else np.ones(len(points), dtype=bool)
    return VoidTest(count=len(voids), null=_NULL, in_slice=in_slice, **found.fields)
