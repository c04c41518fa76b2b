"""A few Euclidean coordinates for the rows of any metric, in which to do local PCA."""

from skmanifoldcheck._rows import Bulk
from skmanifoldcheck._validation import Floats, Table
from skmanifoldcheck.dimension._rank import ends_like_noise, gavish_donoho_rank
from skmanifoldcheck.dimension._spectrum import Spectrum, decompose
from skmanifoldcheck.distances import Metric, euclidean_coordinates

MAX_AXES = 64
_NOISE_AXES = 4


def chart(X: Table, metric: Metric) -> tuple[Floats, int]:
    """The rows' leading principal components, and how many of them are not plain noise."""
    points = euclidean_coordinates(X, metric)
    points = Bulk(points).offsets(points)
    spectrum = decompose(points)
    rank = _rank_above_plain_noise(spectrum)
    # Columns with less noise than the rest would make gaps of their own.
    evening = gavish_donoho_rank(spectrum).column_weights
    if evening is not None:
        evened = decompose(points * evening)
        if evened_rank := _rank_above_plain_noise(evened):
            points, spectrum, rank = points * evening, evened, evened_rank
    n_axes = min(spectrum.numerical_rank, MAX_AXES)
    scores = spectrum.project(points, n_axes) / spectrum.singular_values[0]
    # A few axes show the floor of plain noise; more would only blur who neighbours whom.
    return scores, min(n_axes, rank + _NOISE_AXES) if rank else n_axes


def _rank_above_plain_noise(spectrum: Spectrum) -> int:
    """The textbook rank if what lies below it looks like white noise, and else 0."""
    signal = gavish_donoho_rank(spectrum, noise="white")
    values = spectrum.singular_values[: spectrum.numerical_rank]
    return signal.rank if ends_like_noise(values, signal.beta) else 0
