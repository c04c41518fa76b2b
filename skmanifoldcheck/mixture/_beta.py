"""Beta components on the unit interval: their statistics, densities and likeliest shapes."""

from typing import NamedTuple

import numpy as np
from scipy.special import betaln, digamma, zeta

from skmanifoldcheck._validation import Floats

_LOG_RANGE = (-700.0, 230.0)  # of weights and shapes; a product of three shapes stays finite
_LARGE_SHAPE = 1e5  # past it, a difference of digammas is more accurate as a series


def sufficient_statistics(unit: Floats) -> Floats:
    """log u, log(1 - u) and 1 for each cell, as (3 * n_columns, n_rows); zeros for an edge."""
    statistics = np.zeros((3, *unit.T.shape))
    inside = (unit.T > 0) & (unit.T < 1)
    np.log(unit.T, out=statistics[0], where=inside)
    np.log1p(-unit.T, out=statistics[1], where=inside)
    statistics[2] = inside
    return statistics.reshape(-1, len(unit))


class Components(NamedTuple):
    """Weights of shape (k,), and the shapes a and b, each (k, n_columns)."""

    weights: Floats
    a: Floats
    b: Floats

    @property
    def means(self) -> Floats:
        return self.a / (self.a + self.b)

    @property
    def deviations(self) -> Floats:
        total = self.a + self.b
        return np.sqrt(self.a * self.b / (total + 1)) / total

    def to_logs(self) -> Floats:
        return np.log(np.column_stack(self))

    @classmethod
    def from_logs(cls, logs: Floats) -> "Components":
        values = np.exp(np.clip(logs, *_LOG_RANGE))
        return cls(values[:, 0] / values[:, 0].sum(), *np.hsplit(values[:, 1:], 2))

    def posterior(self, statistics: Floats) -> tuple[Floats, Floats]:
        """Each row's log density, and the responsibilities as (k, n_rows)."""
        joint = np.hstack([self.a - 1, self.b - 1, -betaln(self.a, self.b)]) @ statistics
        joint += np.log(self.weights)[:, None]
        largest = joint.max(axis=0)
        joint -= largest
        np.exp(joint, out=joint)
        total = joint.sum(axis=0)
        joint /= total
        return np.log(total) + largest, joint


class Floor(NamedTuple):
    """The least variance that a component may have in each column: of u, and of logit(u)."""

    variance: Floats
    logit_variance: Floats


def likeliest_shapes(mean_logs: Floats, floor: Floor) -> Floats:
    """The stacked a and b whose means of log u and log(1 - u) are the stacked ``mean_logs``."""
    mean_logs, slack = _widened(mean_logs, floor)
    shapes = 0.5 + np.exp(np.minimum(mean_logs - np.log(2 * slack), _LOG_RANGE[1]))
    for _ in range(50):
        step = _newton_step(shapes, mean_logs)
        size = np.abs(step).max(axis=0)
        shapes = np.minimum(shapes * np.exp(step / np.maximum(1, size / 2)), np.exp(_LOG_RANGE[1]))
        if (size < 1e-5 + 1e-13 * shapes.min(axis=0)).all():
            break
    return shapes


def _widened(mean_logs: Floats, floor: Floor) -> tuple[Floats, Floats]:
    """Lower both means as far as the floor asks, which is how a bound on a + b acts on them.

    The slack is what the geometric means of u and 1 - u lack of summing to 1. It is about
    var(u) / (2 m (1 - m)) at mean m, and 0 when all values are equal.
    """
    geometric = np.exp(mean_logs)
    slack = -np.expm1(mean_logs.max(axis=0)) - geometric.min(axis=0)
    spread = geometric.prod(axis=0) / geometric.sum(axis=0) ** 2 + 1e-100
    least = np.maximum(floor.variance / spread, floor.logit_variance * spread) / 2
    widened = np.maximum(slack, np.minimum(least, 0.25))
    return mean_logs - (widened - slack), widened


def _newton_step(shapes: Floats, mean_logs: Floats) -> Floats:
    """A step in log a and log b towards digamma(a + b) - digamma(shapes) = -mean_logs."""
    total = shapes.sum(axis=0)
    cross = shapes * zeta(2, total)
    gap = digamma(total) - digamma(shapes)
    own = shapes * zeta(2, shapes) - cross
    if (large := shapes > _LARGE_SHAPE).any():
        share = shapes[::-1] / total
        gap = np.where(large, np.log1p(shapes[::-1] / shapes) + share / (2 * shapes), gap)
        own = np.where(large, share * (1 + (2 - share) / (2 * shapes)), own)
    residual = gap * np.log(gap / -mean_logs)
    return (own[::-1] * residual + (cross * residual)[::-1]) / (own.prod(0) - cross.prod(0))
