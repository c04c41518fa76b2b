"""The one test that judges every valley and every hole."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, betaincinv

from skmanifoldcheck._validation import Floats

# A valley or hole with more than this share of the density beside it is not counted, however many
# rows prove it. Two equal Gaussians reach it at 2.8 standard deviations apart.
NEGLIGIBLE = 0.75
# A finding is borderline if its p-value is within this factor of the level, on either side.
BORDERLINE = 10
N_RESAMPLES = 200  # gives a stability to within 0.07


class DensityRatio(NamedTuple):
    """The density inside a region over the lowest beside it; 0 is empty, and 1 is no dip."""

    ratio: float
    low: float
    high: float
    pvalue: float


def dip_pvalues(inside: ArrayLike, beside: ArrayLike, exposure: ArrayLike = 1.0) -> Floats:
    """The chance of so few rows ``inside``, if the density there were that ``beside``.

    ``exposure`` is the size of the inner region over that of the other. Given their sum, the first
    of two Poisson counts is binomial. Counts may be sums of weights of at most 1, which vary less.
    """
    share = np.divide(exposure, np.add(exposure, 1.0))
    tail = betainc(np.maximum(beside, 1e-12), np.add(inside, 1.0), 1 - share)
    return np.where(np.greater(beside, 0), tail, 1.0)


def density_ratio(
    inside: ArrayLike, beside: ArrayLike, exposure: ArrayLike = 1.0, *, level: float = 0.05
) -> DensityRatio:
    """Test that a region is emptier than each of several places beside it.

    The p-value is the largest over those places (an intersection-union test), and is not corrected
    for any search. Each end of the Clopper-Pearson interval errs with a chance of ``level``, so
    ``high`` is below 1 exactly when the p-value is below ``level``.
    """
    inside, beside, exposure = np.broadcast_arrays(
        *(np.atleast_1d(np.asarray(part, dtype=float)) for part in (inside, beside, exposure))
    )
    some_inside, some_beside = np.maximum(inside, 1e-12), np.maximum(beside, 1e-12)
    # Any one place may set the lower end, so they share its level.
    low = betaincinv(some_inside, beside + 1, level / len(beside))
    short = betaincinv(some_beside, inside + 1, level)  # 1 less the upper end of the share
    with np.errstate(divide="ignore", over="ignore"):
        odds = np.where(beside > 0, inside / some_beside, np.inf), low / (1 - low), 1 / short - 1
        ratio, lower, upper = (float(np.max(each / exposure)) for each in odds)
    return DensityRatio(ratio, lower, upper, float(dip_pvalues(inside, beside, exposure).max()))


def surprisal(pvalue: float) -> float:
    """Minus the logarithm of a p-value, which every test gives as its statistic; never infinite."""
    return float(0 - np.log(max(pvalue, np.finfo(float).tiny)))


def is_borderline(pvalue: float, alpha: float) -> bool:
    """Whether a few other rows could well have put the p-value on the other side of the level."""
    return bool(alpha / BORDERLINE < pvalue < min(alpha * BORDERLINE, (1 + alpha) / 2))
