"""Directions along which rows may fall into two humps, whatever their variance."""

import numpy as np

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.dimension import Spectrum
from skmanifoldcheck.inference._rounding import MIN_ROWS

N_STEPS = 8  # of two-means; run to its end, it digs a valley into any long table
ROWS_PER_AXIS = 5  # with fewer, whitening makes any rows look apart


def candidate_axes(offsets: Floats, spectrum: Spectrum) -> tuple[Floats, Floats]:
    """The whitened components; and those with the kurtosis axes and columns, of unit variance."""
    rank = min(spectrum.numerical_rank, len(offsets) // ROWS_PER_AXIS)
    whitening = spectrum.components[:rank].T * (
        len(offsets) ** 0.5 / spectrum.singular_values[:rank]
    )
    white = offsets @ whitening
    turned = np.linalg.eigh((white.T * (white**2).sum(axis=1)) @ white)[1]
    # Sampling error tilts the flattest axis, so two-means turns it.
    flattest = turned[:, 0]
    for _ in range(N_STEPS):
        flattest = np.sign(white @ flattest) @ white
    kurtosis = whitening @ np.column_stack([turned, flattest / np.linalg.norm(flattest)])
    columns = np.eye(offsets.shape[1])[:, spectrum.varying] / offsets.std(axis=0)[spectrum.varying]
    return whitening, np.hstack([whitening, kurtosis, columns])


def most_two_humped(offsets: Floats, axes: Floats) -> tuple[Floats, Indices, Indices]:
    """The axis whose variance two means explain best, and the rows of each mean."""
    values, sizes = axes.T @ offsets.T, np.arange(MIN_ROWS, len(offsets) - MIN_ROWS + 1)
    explained = np.sort(values).cumsum(axis=1)[:, sizes - 1] ** 2 / (sizes * (len(offsets) - sizes))
    best, split = np.unravel_index(explained.argmax(), explained.shape)
    lower, upper = np.split(values[best].argsort(), [sizes[split]])
    return axes[:, best], lower, upper


def second_axis(offsets: Floats, axes: Floats, first: Floats) -> list[Floats]:
    """The most two-humped axis once ``first`` is regressed out, if any is more than round-off."""
    across = axes - np.outer(first, offsets @ first @ offsets @ axes / len(offsets))
    spreads = (offsets @ across).std(axis=0)
    left = spreads > 1e-6
    return [most_two_humped(offsets, across[:, left] / spreads[left])[0]] if left.any() else []
