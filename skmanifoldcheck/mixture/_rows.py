"""The training rows in one canonical form, and the small summaries that stand in for them."""

import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.mixture._beta import Floor, sufficient_statistics

_THINNED_ROWS = 5_000
_BINS = 512
_TIE_CHANCE = 0.04  # as with 25 equally likely levels
_LEAST_STEPS = 0.6  # a component whose sd is this many rounding steps cannot see single levels


class Rows(NamedTuple):
    """Distinct rows on the unit interval, their sufficient statistics and their weights."""

    unit: Floats
    statistics: Floats
    weights: Floats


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


def distinct_rows(unit: Floats, weights: Floats) -> Rows:
    """Sort the rows that bear on the shapes and merge repeats into weights.

    All that follows is then the same for any order of the rows, and for a weight as for repeats.
    """
    if not (bears := (weights > 0) & ((unit > 0) & (unit < 1)).any(axis=1)).all():
        unit, weights = unit[bears], weights[bears]
    if unit.shape[1] == 1 and (weights == weights[0]).all():
        unit = np.sort(unit, axis=0)
    else:
        key = (unit * np.random.default_rng(0).uniform(1, 2, unit.shape[1])).sum(axis=1)
        order = np.argsort(key)
        unit, weights = unit.T.take(order, axis=1).T, weights[order]
    is_first = np.r_[True, (unit[1:] != unit[:-1]).any(axis=1)]
    if not is_first.all():
        unit, weights = unit[is_first], np.add.reduceat(weights, np.flatnonzero(is_first))
    return Rows(unit, sufficient_statistics(unit), weights)


def thinned(rows: Rows) -> Rows:
    """A systematic sample, in proportion to the weights."""
    if len(rows.unit) <= _THINNED_ROWS:
        return rows
    cumulative = np.cumsum(rows.weights)
    share = cumulative[-1] / _THINNED_ROWS
    hits = np.searchsorted(cumulative, (np.arange(_THINNED_ROWS) + 0.5) * share)
    chosen, counts = np.unique(hits, return_counts=True)
    return Rows(rows.unit[chosen], rows.statistics.take(chosen, axis=1), counts * share)


def binned(rows: Rows) -> Rows:
    """Pool one column's neighbours: the statistics stay exact; a bin shares responsibilities."""
    values = rows.unit[:, 0]
    if len(values) <= 4 * _BINS:
        return rows
    by_count = np.linspace(0, len(values), _BINS, endpoint=False).astype(np.intp)
    logits = np.linspace(logit(values[0]), logit(values[-1]), _BINS)
    by_logit = np.searchsorted(values, expit(logits[1:-1]))
    starts = np.union1d(by_count, by_logit)
    weights = np.add.reduceat(rows.weights, starts)
    sums = [np.add.reduceat(statistic * rows.weights, starts) for statistic in rows.statistics]
    return Rows(rows.unit[starts], np.array(sums) / weights, weights)


def variance_floor(rows: Rows, reg_covar: float) -> Floor:
    """Keep components wider than the rounding step, and than a share of their column's spread."""
    steps = np.array([_rounding_step(column) for column in rows.unit.T])
    log_u, log_rest, inside = np.split(rows.statistics, 3)
    shares = inside * rows.weights
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    logits = log_u - log_rest
    deviations = logits - (shares * logits).sum(axis=1, keepdims=True)
    variances = (shares * deviations**2).sum(axis=1)
    return Floor((_LEAST_STEPS * steps) ** 2, np.maximum(reg_covar * variances, 1e-12))


def _rounding_step(column: Floats) -> float:
    """The least gap between two values that is more than round-off."""
    levels = np.unique(column)
    gaps = np.diff(levels)
    gaps = gaps[gaps > 1e-14 * levels[1:]]
    return float(gaps.min()) if gaps.size else 0.0


def warn_of_ties(rows: Rows) -> None:
    """Warn if in some column two rows often share a value, other than on an edge."""
    for column, inside in enumerate(np.split(rows.statistics, 3)[2] > 0):
        levels = np.unique(rows.unit[inside, column], return_inverse=True)[1]
        counts = np.bincount(levels, np.maximum(rows.weights[inside], 1))
        if counts @ (counts - 1) > _TIE_CHANCE * counts.sum() * (counts.sum() - 1):
            warnings.warn(
                f"Column {column} of X is rounded to a few levels or has many ties "
                f"({len(counts)} distinct values inside the support). Components may follow the "
                "rounding, and AIC, BIC and ICL may then favour too many of them.",
                stacklevel=4,
            )
            return
