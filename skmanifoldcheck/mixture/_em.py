"""Expectation-maximisation, sped up by quasi-Newton steps once it slows down.

Parameters are handled as logs, an array with a row per component: its weight, its a, its b.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._validation import Floats
from skmanifoldcheck.mixture._beta import (
    Components,
    Floor,
    expected_logs,
    likeliest_shapes,
    product,
)
from skmanifoldcheck.mixture._rows import Rows

_BLOCK = 2**17  # numbers in a block that stays in the processor's cache
_TRACE = 1e-200  # weight of a uniform density, which defines a component that has no rows
_SLOW = 1e-3  # while steps gain more than this, plain EM is quick and picks the summit
_MEMORY = 100  # quasi-Newton corrections held at once


class Climb(NamedTuple):
    """Where EM stopped, and the mean log-likelihood there and after each iteration."""

    components: Components
    log_likelihood: float
    history: list[float]
    converged: bool


class _Point(NamedTuple):
    """What one pass over the rows tells about a set of components."""

    components: Components
    logs: Floats
    log_likelihood: float
    gradient: Floats
    em_step: Floats
    pressure: Floats  # how hard the variance floor pushes against each a + b


def climb(start: Components, rows: Rows, floor: Floor, *, tol: float, max_iter: int) -> Climb:
    """Iterate until the next step promises less than ``tol`` in mean log-likelihood."""
    visit = partial(_visit, rows=rows, floor=floor)
    point, correction = visit(start.to_logs()), _Correction()
    history: list[float] = []
    while len(history) < max_iter:
        direction = point.em_step + correction.times(point.gradient)
        promise = abs(np.vdot(direction, point.gradient))
        if promise < tol + _round_off(point.components):
            return Climb(
                point.components, point.log_likelihood, [*history, point.log_likelihood], True
            )
        reached = _line_search(visit, point, direction) if correction.terms else None
        if reached is None:
            correction, reached = _Correction(), visit(point.logs + point.em_step)
        if _gain(point, reached) < _SLOW:
            correction.learn(point, reached)
        point = reached
        history.append(point.log_likelihood)
    return Climb(point.components, point.log_likelihood, history, False)


def maximise(totals: Floats, sizes: Floats, floor: Floor) -> Components:
    """The M step, from each component's shares of the statistics and of the rows."""
    mean_logs, _ = _means(totals)
    return _components(sizes, mean_logs - floor.lowering(mean_logs))


def _components(sizes: Floats, mean_logs: Floats) -> Components:
    return Components(sizes / sizes.sum() + _TRACE, *likeliest_shapes(mean_logs))


def _means(totals: Floats) -> tuple[Floats, Floats]:
    """The stacked means of log u and log(1 - u), and the share of the rows behind each."""
    log_u, log_rest, counts = totals.reshape(len(totals), 3, -1).swapaxes(0, 1)
    return (np.array([log_u, log_rest]) - _TRACE) / (counts + _TRACE), counts


def _expect(components: Components, rows: Rows) -> tuple[float, Floats, Floats]:
    """The E step: the mean log-likelihood, and the arguments of the M step."""
    k, n_statistics = len(components.weights), len(rows.statistics)
    log_likelihood, totals, sizes = 0.0, np.zeros((k, n_statistics)), np.zeros(k)
    for block in row_blocks(len(rows.weights), k + min(n_statistics, 64), _BLOCK):
        statistics, weights = rows.statistics[:, block], rows.weights[block]
        log_density, shares = components.posterior(statistics)
        shares *= weights
        log_likelihood += float(log_density @ weights)
        totals += product(shares, statistics.T)
        sizes += shares.sum(axis=1)
    total = sizes.sum()
    return log_likelihood / total, totals / total, sizes / total


def _visit(logs: Floats, rows: Rows, floor: Floor) -> _Point:
    components = Components.from_logs(logs)
    log_likelihood, totals, sizes = _expect(components, rows)
    mean_logs, counts = _means(totals)
    lowering = floor.lowering(mean_logs)
    mean_logs -= lowering
    shapes = np.array([components.a, components.b])
    slopes = counts * shapes * (mean_logs - expected_logs(shapes))
    gradient = np.column_stack([sizes - components.weights, *slopes])
    logs = components.to_logs()
    em_step = _components(sizes, mean_logs).to_logs() - logs
    return _Point(components, logs, log_likelihood, gradient, em_step, counts * lowering)


def _gain(old: _Point, new: _Point) -> float:
    """The rise in likelihood, less what was won by narrowing a component against the floor."""
    narrowing = new.components.a + new.components.b - old.components.a - old.components.b
    work = np.vdot(old.pressure + new.pressure, narrowing) / 2
    return new.log_likelihood - old.log_likelihood - work


def _line_search(
    visit: Callable[[Floats], _Point], point: _Point, direction: Floats
) -> _Point | None:
    """A better point along the direction, where the slope has eased if there is one near."""
    slope = np.vdot(direction, point.gradient)
    length, best = min(1.0, 1 / np.abs(direction).max()), None
    for _ in range(8 if slope > 0 else 0):
        trial = visit(point.logs + length * direction)
        if _gain(best or point, trial) > 0:
            best, length = trial, length * 3
            if (
                np.vdot(direction, trial.gradient) < 0.9 * slope
                or length * np.abs(direction).max() > 3
            ):
                break
        elif best:
            break
        else:
            length /= 3
    return best


class _Correction:
    """What Newton's step adds to EM's: a symmetric matrix, learned by BFGS updates."""

    def __init__(self) -> None:
        self.terms: list[tuple[Floats, Floats]] = []

    def times(self, vector: Floats) -> Floats:
        if not self.terms:
            return np.zeros_like(vector)
        terms = np.array(self.terms).reshape(-1, vector.size)
        swapped = (terms @ vector.ravel()).reshape(-1, 2)[:, ::-1]
        return (swapped.ravel() @ terms).reshape(vector.shape)

    def learn(self, old: _Point, new: _Point) -> None:
        if len(self.terms) == _MEMORY:
            self.terms.clear()
        move, turn = new.logs - old.logs, old.gradient - new.gradient
        if (curvature := np.vdot(move, turn)) > 0:
            expected = old.em_step - new.em_step + self.times(turn)
            scale = (1 + np.vdot(turn, expected) / curvature) / 2
            self.terms.append((move, (scale * move - expected) / curvature))


def _round_off(components: Components) -> float:
    """The error of the mean log-likelihood: a narrow component's terms are large and cancel."""
    weights, a, b = components
    return 1e-15 * weights @ np.minimum(a + b, 1e6 * np.minimum(a, b)).sum(axis=1)
