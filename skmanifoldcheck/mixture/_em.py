"""Expectation-maximisation, sped up by quasi-Newton steps once it slows down.

Parameters are handled as logs, an array with a row per component: its weight, shapes and masses.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.mixture._beta import Components, expected_logs
from skmanifoldcheck.mixture._likelihood import Model, blocks_of, expect
from skmanifoldcheck.mixture._observations import Rows

_SLOW = 1e-3  # while steps gain more than this, plain EM is quick and picks the summit
_STALL = 100  # on the flat ridge of needless components, this many steps gain next to nothing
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
    log_prior: float
    gradient: Floats
    em_step: Floats
    pressure: Floats  # how hard the variance floor pushes against each a + b


def climb(start: Components, rows: Rows, model: Model, *, tol: float, max_iter: int) -> Climb:
    """Iterate until the next step promises less than ``tol`` in mean log-likelihood."""
    blocks, near_edges = blocks_of(rows, len(start.weights)), rows.intervals.resolution.reach.any()
    visit = partial(_visit, blocks=blocks, model=model, settle_masses=bool(near_edges))
    point, correction = visit(start.to_logs()), _Correction()
    history: list[float] = []
    while len(history) < max_iter:
        direction = point.em_step + correction.times(point.gradient)
        promise = abs(np.vdot(direction, point.gradient))
        stalled = len(history) > _STALL and abs(history[-1] - history[-_STALL]) < _STALL**2 * tol
        if stalled or promise < tol + _round_off(point.components):
            return Climb(
                point.components, point.log_likelihood, [*history, point.log_likelihood], True
            )
        reached = _line_search(visit, point, direction) if correction.terms else None
        if reached is None:
            correction, reached = _Correction(), visit(point.logs + point.em_step)
        if visit.keywords["settle_masses"] and _gain(point, reached) < 0:  # it has overshot
            visit = partial(visit, settle_masses=False)
            reached = visit(point.logs)
        elif _gain(point, reached) < _SLOW:
            correction.learn(point, reached)
        point = reached
        history.append(point.log_likelihood)
    return Climb(point.components, point.log_likelihood, history, False)


def _visit(logs: Floats, blocks: list[Rows], model: Model, settle_masses: bool) -> _Point:
    components = model.bounded(Components.from_logs(logs))
    log_likelihood, totals = expect(components, blocks)
    totals = model.with_prior(totals)
    mean_logs, counts = totals.mean_logs, totals.statistics[:, 2]
    lowering = model.floor.lowering(mean_logs)
    target, shapes = model.maximise(totals, lowering), np.array([components.a, components.b])
    slopes = counts * shapes * (mean_logs - lowering - expected_logs(shapes))
    if model.uniform:  # a shape that is held on its bound has no slope to follow
        slopes[(shapes == 1) & (np.array([target.a, target.b]) == 1)] = 0
    masses = model.mass_counts(totals)
    masses -= components.mass * masses.sum(axis=1, keepdims=True)
    gradient = np.column_stack([totals.sizes - components.weights, *slopes, *masses.swapaxes(0, 1)])
    logs = components.to_logs()
    log_prior = model.log_prior(components)
    if settle_masses:
        target = target._replace(mass=model.settled_masses(totals, components.mass))
    em_step = target.to_logs() - logs
    return _Point(components, logs, log_likelihood, log_prior, gradient, em_step, counts * lowering)


def _gain(old: _Point, new: _Point) -> float:
    """The rise in likelihood, less what was won by narrowing a component against the floor."""
    narrowing = new.components.a + new.components.b - old.components.a - old.components.b
    work = np.vdot(old.pressure + new.pressure, narrowing) / 2
    return new.log_likelihood - old.log_likelihood + new.log_prior - old.log_prior - work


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
    weights, a, b, _ = components
    return 1e-15 * weights @ np.minimum(a + b, 1e6 * np.minimum(a, b)).sum(axis=1)
