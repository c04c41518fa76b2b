"""Weights that give every column of a table the same noise."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import qr

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.dimension._spectrum import Spectrum
from skmanifoldcheck.dimension._svd import short_svd

_STEPS = 4


class Evened(NamedTuple):
    """The weights, and the SVD of the spectrum's root under them."""

    weights: Floats
    left: Floats
    values: Floats
    axes: Floats


class Evening:
    """Evens out the distinct rows of a table once, if that is asked for."""

    def __init__(self, spectrum: Spectrum) -> None:
        self._spectrum = spectrum.distinct or spectrum

    @cached_property
    def result(self) -> Evened:
        """A column's noise is what a ridge regression on the others leaves of it.

        Without the ridge this is ``1 / diag(inv(covariance))``; with it, the column step of the
        Dyson equaliser.
        """
        spectrum = self._spectrum
        rank, top = spectrum.numerical_rank, spectrum.singular_values[0]
        root, columns = spectrum.root[:rank] / top, np.flatnonzero(spectrum.varying)
        values, axes = spectrum.singular_values[:rank] / top, spectrum.components[:rank, columns]
        if rank < min(len(columns), spectrum.n_distinct - 1):
            # A redundant column would seem to have no noise, and would take over.
            pivots = qr(root[:, columns] / np.abs(root[:, columns]).max(axis=0), pivoting=True)[2]
            columns = columns[pivots[:rank]]
            _, values, axes = np.linalg.svd(root[:, columns])
        weights = np.zeros(root.shape[1])
        weights[columns] = 1.0
        for step in range(_STEPS):
            ridge = 0.1 * np.median(values) ** 2
            fitted = (values**2 / (values**2 + ridge)) @ axes**2
            outside = (1 - np.sum(axes**2, axis=0)).clip(0) if len(axes) < len(columns) else 0
            levels = np.sqrt(fitted / ((ridge / (values**2 + ridge)) @ axes**2 + outside))
            if step and np.ptp(np.log(levels)) < 0.2:
                break
            weights[columns] /= levels
            left, values, all_axes = short_svd(root * weights)
            axes = all_axes[:, columns]
        return Evened(weights / top, left, values, all_axes)
