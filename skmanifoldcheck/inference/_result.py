"""What a test of shape returns."""

from dataclasses import dataclass, field

from skmanifoldcheck._validation import Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class ShapeTest:
    """The outcome of a test for loops, voids or clusters.

    Attributes
    ----------
    count : int
        How many were found at the level ``alpha``.
    pvalue : float
        The p-value of the strongest candidate, corrected for the search.
    statistic : float
        The strength of that candidate.
    null : str
        The null hypothesis, in words.
    threshold : float
        The statistic at which the p-value is ``alpha``.
    n_rows_used : int
        How many rows the test looked at.
    borderline : bool
        Whether a few other rows could well have changed the count.
    plane : ndarray of shape (n_samples, 2)
        A view of all rows that shows what was found.
    """

    count: int
    pvalue: float
    statistic: float
    null: str
    threshold: float
    n_rows_used: int
    borderline: bool
    plane: Floats = field(repr=False)
