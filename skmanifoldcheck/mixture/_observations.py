"""The training rows in one canonical form, and the small summaries that stand in for them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import expit, logit

from skmanifoldcheck._rows import distinct_rows
from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.mixture._beta import Floor, sufficient_statistics
from skmanifoldcheck.mixture._intervals import Intervals
from skmanifoldcheck.mixture._resolution import Resolution

_THINNED_ROWS = 5_000
_BINS = 512
_LEAST_STEPS = 0.6  # a component whose sd is this many rounding steps cannot see single levels


class Rows(NamedTuple):
    """Rows on the unit interval: exact cells as statistics, and the others as intervals."""

    unit: Floats
    weights: Floats
    statistics: Floats  # (3 * n_columns, n_rows)
    intervals: Intervals
    memberships: sparse.csr_array | None  # (n_rows, n_intervals), unless every cell is exact

    @classmethod
    def of(cls, unit: Floats, weights: Floats, resolution: Resolution) -> "Rows":
        exact = resolution.step == 0
        statistics = sufficient_statistics(unit, exact) if exact.any() else np.empty((0, len(unit)))
        return cls(unit, weights, statistics, *Intervals.of(unit, resolution))

    @property
    def has_exact_cells(self) -> bool:
        return len(self.statistics) > 0

    def take(self, rows: Indices | slice) -> "Rows":
        memberships = None if self.memberships is None else self.memberships[rows]
        parts = self.unit[rows], self.weights[rows], self.statistics[:, rows]
        return Rows(*parts, self.intervals, memberships)


def check_weights(sample_weight: ArrayLike | None, n_rows: int) -> Floats:
    """One finite, non-negative weight for each row."""
    if sample_weight is None:
        return np.ones(n_rows)
    weights = np.asarray(sample_weight, dtype=np.float64)
    if weights.shape not in ((), (n_rows,)):
        raise ValueError(f"sample_weight must have shape ({n_rows},); got {weights.shape}.")
    weights = np.broadcast_to(weights, n_rows)
    if not (valid := np.isfinite(weights) & (weights >= 0)).all():
        row = valid.argmin()
        raise ValueError(
            f"sample_weight is {weights[row]} in row {row}, not a weight of 0 or more."
        )
    if not weights.any():
        raise ValueError("Every sample_weight is zero; at least one must be positive.")
    return weights


def merge_copies(unit: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Put the rows in an order of their own, and merge repeats into weights.

    All that follows is then the same for any order of the rows, and for a weight as for repeats.
    """
    if not weights.all():
        unit, weights = unit[weights > 0], weights[weights > 0]
    if unit.shape[1] > 1:
        # Values that crowd an edge differ by less than round-off, but their logs do not.
        # The starts are drawn in the rows' order, which must not depend on that of the columns.
        columns = np.argsort(weights @ unit)
        first, inverse, _ = distinct_rows(np.log(unit[:, columns] + 1e-320), shuffle=True)
        return unit.T.take(first, axis=1).T, np.bincount(inverse, weights).astype(np.float64)
    if (weights == weights[0]).all():
        values, counts = np.unique(unit, return_counts=True)
        return values[:, None], counts * weights[0]
    values, inverse = np.unique(unit.ravel(), return_inverse=True)
    return values[:, None], np.bincount(inverse, weights).astype(np.float64)


def systematic_sample(weights: Floats) -> tuple[Indices, Floats]:
    """A few thousand rows in proportion to their weights, and how often each is drawn."""
    if len(weights) <= _THINNED_ROWS:
        return np.arange(len(weights)), np.maximum(weights, 1)
    cumulative = np.cumsum(weights)
    marks = (np.arange(_THINNED_ROWS) + 0.5) * (cumulative[-1] / _THINNED_ROWS)
    chosen, counts = np.unique(np.searchsorted(cumulative, marks), return_counts=True)
    return chosen, counts.astype(np.float64)


def thinned(rows: Rows, chosen: Indices, counts: Floats) -> Rows:
    """A `systematic_sample`, with the weight of all rows."""
    if len(rows.unit) <= _THINNED_ROWS:
        return rows
    weights = counts * (rows.weights.sum() / counts.sum())
    sample = rows.take(chosen)
    return sample._replace(weights=weights, statistics=np.ascontiguousarray(sample.statistics))


def binned(rows: Rows) -> Rows:
    """Pool one column's neighbours: the statistics stay exact; a bin shares responsibilities."""
    values = rows.unit[:, 0]
    if len(values) <= 4 * _BINS or rows.intervals.columns.size:
        return rows
    first, stop = values.searchsorted(0, "right"), values.searchsorted(1)
    by_count = np.linspace(first, stop, _BINS + 1).astype(np.intp)
    logits = np.linspace(logit(values[first]), logit(values[stop - 1]), _BINS)
    starts = np.unique(np.r_[0, by_count, values.searchsorted(expit(logits[1:-1]))])
    starts = starts[starts < len(values)]
    weights = np.add.reduceat(rows.weights, starts)
    sums = [np.add.reduceat(statistic * rows.weights, starts) for statistic in rows.statistics]
    return rows.take(starts)._replace(weights=weights, statistics=np.array(sums) / weights)


def variance_floor(statistics: Floats, weights: Floats, gaps: Floats, reg_covar: float) -> Floor:
    """Keep components wider than the rounding step, and than a share of their column's spread."""
    log_u, log_rest, inside = np.split(statistics, 3)
    sizes = np.maximum(inside @ weights, np.finfo(float).tiny)
    logits = log_u - log_rest
    logits -= inside * (logits @ weights / sizes)[:, None]
    variances = logits**2 @ weights / sizes
    return Floor((_LEAST_STEPS * gaps) ** 2, np.maximum(reg_covar * variances, 1e-12))
