"""Comparing how many rows lie in a place with how many lie round it."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import kl_div

from skmanifoldcheck._validation import Floats

DEPTH = 1 / 3  # a hole, like a valley, holds at most this share of the density round it


def typical_count(squares: Floats, radius: float) -> float:
    """The rows within ``radius`` of a landmark, less the one it stands on.

    ``squares`` holds the squared distances from some landmarks to the rows. The mean over
    landmarks is harmonic: a hole on the fringe of a dense core is judged by the fringe.
    """
    counts = np.count_nonzero(squares < radius**2, axis=1)
    return float(1 / np.mean(1 / counts.clip(1)) - 1)


def shortfall(found: ArrayLike, expected: ArrayLike) -> Floats:
    """The Poisson log likelihood ratio of a count against its mean; 0 unless it is far below.

    By Chernoff's bound, the chance of so low a count is at most ``exp(-shortfall)``.
    """
    return np.where(np.divide(found, DEPTH) < expected, kl_div(found, expected), 0.0)
