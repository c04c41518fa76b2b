"""How many components to keep, so that what is left can be noise.

The Gavish-Donoho rule takes the median singular value for noise, which in a narrow table it
seldom is. So its rank is only the first count that is tried.
"""

import itertools

import numpy as np
from scipy.special import chdtrc

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.dimension._evening import Evening
from skmanifoldcheck.dimension._marchenko_pastur import known_noise_coefficient
from skmanifoldcheck.dimension._spectrum import Spectrum
from skmanifoldcheck.dimension._svd import short_svd

_LEVEL = 1e-3  # how often true noise is kept as signal
_FACTOR_STEPS = 50
_SHORT_FLOOR, _LONG_FLOOR = 8, 30  # singular values
_MINOR_SHARE = 1 / 3  # of the variance
_CLEAR_GAP = 3.0  # a ratio of singular values
# Leading components that hold less of the signal's variance have been taken by loud columns.
_COVERED = 0.75


def leaves_uneven_noise(spectrum: Spectrum, rank: int, evening: Evening) -> bool:
    """Whether the rank's factors, and a noise level for each column, explain the table."""
    spectrum = spectrum.distinct or spectrum
    n_columns = spectrum.numerical_rank
    # Past Ledermann's bound a factor model fits any table, so its fit shows nothing.
    if rank == 0 or (n_columns - rank) ** 2 <= n_columns + rank:
        return False
    weights, _, values, axes = evening.result
    root, axes = (spectrum.root[:n_columns] * weights)[:, weights > 0], axes[:, weights > 0]
    # Among many columns, the weights that evened the noise are already those of a factor fit.
    for _ in range(0 if n_columns - rank >= _LONG_FLOOR else _FACTOR_STEPS):
        if _is_noise_floor(values, rank, spectrum, n_levels=n_columns):
            return True
        residuals = values[rank:] ** 2 @ axes[rank:] ** 2
        levels = np.sqrt(residuals.clip(1e-30) / (1 - np.sum(axes[:rank] ** 2, axis=0)).clip(1e-9))
        if np.ptp(np.log(levels)) < 0.1 / np.sqrt(spectrum.n_distinct):
            break
        root = root / levels
        root /= np.abs(root).max()
        _, values, axes = short_svd(root)
    return _is_noise_floor(values, rank, spectrum, n_levels=n_columns)


def leaves_white_noise(spectrum: Spectrum, count: int) -> bool:
    """Whether so many components leave white noise, or nothing."""
    spectrum = spectrum.distinct or spectrum
    values = spectrum.singular_values[: spectrum.numerical_rank] / spectrum.singular_values[0]
    left = len(values) - count  # one value alone is no floor
    return left <= 0 or (left > 1 and _is_noise_floor(values, count, spectrum))


def count_to_noise_floor(spectrum: Spectrum, least: int) -> int:
    """The fewest components, from ``least`` on, that leave white noise or nothing."""
    return next(count for count in itertools.count(least) if leaves_white_noise(spectrum, count))


def leads_with_signal(spectrum: Spectrum, loadings: Floats) -> bool:
    """Whether the leading components hold the signal, and not just the loudest columns."""
    loadings = loadings / spectrum.singular_values[0]
    held = loadings @ spectrum.components[: len(loadings)].T
    return bool(np.sum(held**2) >= _COVERED * np.sum(loadings**2))


def _is_noise_floor(values: Floats, count: int, spectrum: Spectrum, n_levels: int = 1) -> bool:
    """Whether white noise, at ``n_levels`` fitted levels, could give the values after ``count``.

    A floor that is long, or far below the last component, may be as rough as real noise: its
    top may exceed its root mean square by twice what chance gives, up to the Gavish-Donoho
    threshold. Any other must hold the median, and pass John's test of sphericity. That test
    says little of a few values, so they must also be a minor part of the table.
    """
    plain, size = spectrum.singular_values, len(values) - count
    squares = values[count:] ** 2 / np.mean(values[count:] ** 2)
    longer = max(spectrum.n_distinct, spectrum.varying.sum()) - 1 - count
    if size >= _LONG_FLOOR or (count > 0 and plain[count - 1] / _CLEAR_GAP > plain[count]):
        beta = size / max(size, longer)
        return bool(squares[0] ** 0.5 <= min(1 + 2 * beta**0.5, known_noise_coefficient(beta)))
    if size < _SHORT_FLOOR and spectrum.explained_variance_ratio[count:].sum() > _MINOR_SHARE:
        return False
    statistic = longer * np.sum((squares - 1) ** 2) / 2
    return bool(size > count and chdtrc(size * (size + 1) / 2 - n_levels, statistic) > _LEVEL)
