"""How many voids are real."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from skmanifoldcheck._parallel import serial_blas
from skmanifoldcheck._validation import Seed, Table
from skmanifoldcheck.distances import Metric
from skmanifoldcheck.inference._sample import Sample, prepare
from skmanifoldcheck.inference.holes._search import HoleTest, Search

_NULL = (
    "The rows may be skewed, curved, clustered or looped, but no shell of rows without a clear "
    "opening is denser on all sides than the hole that it encloses."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class VoidTest(HoleTest):
    """The outcome of `void_test`. Voids are in the order of their p-values.

    Attributes
    ----------
    count : int
        The number of voids: above 0 exactly when ``pvalue <= alpha``.
    pvalue : float
        The p-value of the clearest void, corrected for the search.
    statistic, threshold : float
        Minus the logarithms of the p-value and of ``alpha``.
    borderline : bool
        Whether a void, counted or not, has a p-value within a factor of 10 of ``alpha``.
    ratio, ratio_low, ratio_high : ndarray of shape (count,)
        The density in each void over that of its shell's sparsest sector, with a 90% interval.
    stability : ndarray of shape (count,)
        The share of resamples that find each void again.
    rows : tuple of ndarray
        The tested rows that surround each void, with their copies.
    planes : tuple of ndarray of shape (n_samples, 2)
        For each void, all rows in the widest plane through its centre.
    slices : tuple of ndarray of shape (n_samples,)
        Which rows lie near each of those planes, and so show the void as a ring.
    plane, in_slice : ndarray
        The first plane and slice; without a void, the leading principal components and all rows.
    null : str
        The null hypothesis, in words.
    n_rows_used : int
        How many rows were tested, after sampling and counting copies once.
    """

    slices: tuple[NDArray[np.bool_], ...] = field(repr=False)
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
        Seeds the resamples behind ``stability``, and nothing else.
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
    sample = prepare(X, metric, n_jobs=n_jobs)
    return find_voids(sample, alpha=alpha, random_state=random_state, n_jobs=n_jobs)


@serial_blas
def find_voids(
    sample: Sample, *, alpha: float = 0.05, random_state: Seed = 0, n_jobs: int | None = None
) -> VoidTest:
    """`void_test` on a prepared table."""
    search = Search(sample, 2, alpha, n_jobs)
    holes = search.holes()
    fields = search.fields(holes, random_state)
    heights = (void.candidate.plane(search.in_view(void))[1] for void in search.significant(holes))
    # A slice is as thick as holds a quarter of the shell.
    slices = tuple(
        h <= np.quantile(h[r], 0.25) for h, r in zip(heights, fields["rows"], strict=True)
    )
    in_slice = slices[0] if slices else np.ones(len(sample.coordinates), dtype=bool)
    return VoidTest(null=_NULL, slices=slices, in_slice=in_slice, **fields)
