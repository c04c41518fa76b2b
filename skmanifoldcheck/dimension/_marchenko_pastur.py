"""The spectrum of white noise, and the Gavish-Donoho thresholds that follow from it."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq

from skmanifoldcheck._validation import Floats, check_number


def marchenko_pastur_support(beta: float) -> tuple[float, float]:
    """The least and the greatest eigenvalue of white noise with unit variance.

    Parameters
    ----------
    beta : float in (0, 1]
        The table's shorter side over its longer side.

    Returns
    -------
    low, high : float

    Examples
    --------
    >>> marchenko_pastur_support(0.25)
    (0.25, 2.25)
    """
    _check_beta(beta)
    return float((1 - beta**0.5) ** 2), float((1 + beta**0.5) ** 2)


def marchenko_pastur_density(t: ArrayLike, beta: float) -> Floats:
    """The limiting density of the eigenvalues of white noise with unit variance.

    Parameters
    ----------
    t : array-like
        Squared singular values, divided by the table's longer side.
    beta : float in (0, 1]
        The table's shorter side over its longer side.

    Returns
    -------
    ndarray of the shape of ``t``
        Zero outside the support.

    Examples
    --------
    >>> marchenko_pastur_density([0.1, 1.0], 0.25).round(3)
    array([0.   , 0.616])
    """
    low, high = marchenko_pastur_support(beta)
    t = np.asarray(t, dtype=np.float64)
    with np.errstate(all="ignore"):
        inside = np.sqrt((high - t) * (t - low)) / (2 * np.pi * beta * t)
    return np.where((t <= low) | (t >= high), 0.0, inside)


def marchenko_pastur_median(beta: float) -> float:
    """The median of the Marchenko-Pastur law, as the root of its exact distribution function.

    Parameters
    ----------
    beta : float in (0, 1]
        The table's shorter side over its longer side.

    Returns
    -------
    float

    Examples
    --------
    >>> round(marchenko_pastur_median(1), 4)
    0.6528
    """
    _check_beta(beta)
    r = np.sqrt(beta)

    def mass_below(angle: float) -> float:
        # The integral of the density up to t = 1 + beta - 2 r cos(angle).
        turn = np.arctan2(r * np.sin(angle), 1 - r * np.cos(angle))
        return (angle + np.sin(angle) / r - (1 - beta) / beta * turn) / np.pi

    angle = brentq(lambda angle: mass_below(angle) - 0.5, 0, np.pi)
    return float(1 + beta - 2 * r * np.cos(angle))


def known_noise_coefficient(beta: float) -> float:
    """Gavish and Donoho's lambda: the threshold is ``lambda * sqrt(longer side) * sigma``.

    Parameters
    ----------
    beta : float in (0, 1]
        The table's shorter side over its longer side.

    Returns
    -------
    float

    Examples
    --------
    >>> round(known_noise_coefficient(1), 4)  # 4 / sqrt(3)
    2.3094
    """
    _check_beta(beta)
    return float(np.sqrt(2 * (beta + 1) + 8 * beta / (beta + 1 + np.sqrt(beta**2 + 14 * beta + 1))))


def unknown_noise_coefficient(beta: float) -> float:
    """Gavish and Donoho's omega: the threshold is ``omega * median singular value``.

    Parameters
    ----------
    beta : float in (0, 1]
        The table's shorter side over its longer side.

    Returns
    -------
    float

    Examples
    --------
    >>> round(unknown_noise_coefficient(1), 4)
    2.8584
    """
    return known_noise_coefficient(beta) / marchenko_pastur_median(beta) ** 0.5


def _check_beta(beta: float) -> None:
    check_number(beta, "beta", low=0, strict=True)
    check_number(beta, "beta, the shorter side over the longer,", high=1)
