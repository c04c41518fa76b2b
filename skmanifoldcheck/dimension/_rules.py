"""Rules that read a number of components from the explained variance."""

import numpy as np

from skmanifoldcheck._validation import Floats, check_number
from skmanifoldcheck.dimension._spectrum import Spectrum

# Eigenvalues that equal a cut-off in exact arithmetic reach it.
_TIE = 1 - 1e-9


def participation_ratio(spectrum: Spectrum) -> float:
    """The squared sum of the eigenvalues over the sum of their squares.

    Parameters
    ----------
    spectrum : Spectrum

    Returns
    -------
    float

    Examples
    --------
    >>> from skmanifoldcheck.dimension import compute_spectrum
    >>> round(participation_ratio(compute_spectrum([[1, 0], [0, 1], [-1, 0], [0, -1]])), 6)
    2.0
    """
    return float(1 / np.sum(spectrum.explained_variance_ratio**2))


def kaiser_dimension(spectrum: Spectrum, *, threshold: float = 0.7) -> int:
    """Count the eigenvalues that reach ``threshold`` times the mean variance of a column.

    Parameters
    ----------
    spectrum : Spectrum
    threshold : float, default=0.7
        Jolliffe's value; Kaiser's is 1. Constant columns do not count towards the mean.

    Returns
    -------
    int

    Examples
    --------
    >>> from skmanifoldcheck.dimension import compute_spectrum
    >>> kaiser_dimension(compute_spectrum([[3, 0], [0, 1], [-3, 0], [0, -1]]))
    1
    """
    check_number(threshold, "threshold", low=0, strict=True)
    relative = spectrum.explained_variance_ratio * spectrum.varying.sum()
    return int(np.sum(relative >= threshold * _TIE))


def reconstruction_error(spectrum: Spectrum) -> Floats:
    """The mean squared distance of a row from its projection on m axes, for m = 0, 1, ...

    Parameters
    ----------
    spectrum : Spectrum

    Returns
    -------
    ndarray of shape (min(n_samples, n_features) + 1,)
        Entry m is the sum of the dropped eigenvalues, with divisor ``n_samples``.

    Examples
    --------
    >>> from skmanifoldcheck.dimension import compute_spectrum
    >>> reconstruction_error(compute_spectrum([[3, 0], [0, 1], [-3, 0], [0, -1]]))
    array([5. , 0.5, 0. ])
    """
    eigenvalues = (spectrum.singular_values / np.sqrt(spectrum.n_samples)) ** 2
    return np.append(np.cumsum(eigenvalues[::-1])[::-1], 0.0)


def elbow_dimension(spectrum: Spectrum) -> int:
    """The point of the reconstruction error curve that lies farthest below its chord.

    Parameters
    ----------
    spectrum : Spectrum

    Returns
    -------
    int

    Examples
    --------
    >>> from skmanifoldcheck.dimension import compute_spectrum
    >>> elbow_dimension(compute_spectrum([[3, 0], [0, 1], [-3, 0], [0, -1]]))
    1
    """
    # The curve is convex, so it leaves the chord for as long as it falls faster.
    length = min(spectrum.n_distinct - 1, spectrum.varying.sum())
    return int(np.sum(spectrum.explained_variance_ratio * length >= _TIE))
