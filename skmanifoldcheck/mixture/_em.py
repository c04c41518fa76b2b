"""Expectation-maximisation, sped up by squared extrapolation (SQUAREM)."""

from typing import NamedTuple

import numpy as np

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._validation import Floats
from skmanifoldcheck.mixture._beta import Components, Floor, likeliest_shapes
from skmanifoldcheck.mixture._rows import Rows

_BLOCK = 2**16  # numbers in a block that stays in the processor's cache
_TRACE = 1e-200  # weight of a uniform density, which defines a component that has no rows


class Climb(NamedTuple):
    """Where EM stopped, and the mean log-likelihood there and after each iteration."""

    components: Components
    log_likelihood: float
    history: list[float]
    converged: bool


def climb(start: Components, rows: Rows, floor: Floor, *, tol: float, max_iter: int) -> Climb:
    """Iterate until a plain EM step gains less than ``tol``.

    An iteration takes two EM steps, leaps along the curve through them, and takes a third step
    from where it lands. A leap that lowers the likelihood is dropped.
    """
    history: list[float] = []
    reach = 4.0
    while True:
        before, first = _em_step(start, rows, floor)
        if max_iter == 0:
            return Climb(start, before, history, False)
        after, second = _em_step(first, rows, floor)
        history.append(after)
        converged = abs(after - before) < tol + _round_off(first)
        if converged or len(history) == max_iter:
            return Climb(first, after, history, converged)
        leap, length = _extrapolate(start, first, second, reach)
        with np.errstate(all="ignore"):  # a wild leap scores NaN or less, and is dropped
            landed, third = _em_step(leap, rows, floor)
        if landed >= after:
            start, reach = third, max(reach, 4 * length)
        else:
            start, reach = second, max(2.0, length / 4)


def maximise(totals: Floats, sizes: Floats, floor: Floor) -> Components:
    """The M step, from each component's weighted sums of the statistics and of the rows."""
    log_u, log_rest, counts = totals.reshape(len(sizes), 3, -1).swapaxes(0, 1)
    mean_logs = (np.array([log_u, log_rest]) - _TRACE) / (counts + _TRACE)
    return Components(sizes / sizes.sum() + _TRACE, *likeliest_shapes(mean_logs, floor))


def _em_step(components: Components, rows: Rows, floor: Floor) -> tuple[float, Components]:
    """The mean log-likelihood of the components, and better ones."""
    k, n_statistics = len(components.weights), len(rows.statistics)
    log_likelihood, totals, sizes = 0.0, np.zeros((k, n_statistics)), np.zeros(k)
    for block in row_blocks(len(rows.weights), k + min(n_statistics, 64), _BLOCK):
        statistics, weights = rows.statistics[:, block], rows.weights[block]
        log_density, shares = components.posterior(statistics)
        shares *= weights
        log_likelihood += log_density @ weights
        totals += shares @ statistics.T
        sizes += shares.sum(axis=1)
    total = sizes.sum()
    return log_likelihood / total, maximise(totals / total, sizes, floor)


def _extrapolate(
    start: Components, first: Components, second: Components, reach: float
) -> tuple[Components, float]:
    """Varadhan and Roland's third scheme on the logs, at most ``reach`` steps long."""
    origin = start.to_logs()
    velocity = first.to_logs() - origin
    bend = second.to_logs() - origin - 2 * velocity
    length = float(np.clip(np.linalg.norm(velocity) / (np.linalg.norm(bend) + 1e-100), 1, reach))
    return Components.from_logs(origin + 2 * length * velocity + length**2 * bend), length


def _round_off(components: Components) -> float:
    """The error of the mean log-likelihood: a narrow component's terms are large and cancel."""
    weights, a, b = components
    return 1e-14 * weights @ np.minimum(a + b, 1e6 * np.minimum(a, b)).sum(axis=1)
