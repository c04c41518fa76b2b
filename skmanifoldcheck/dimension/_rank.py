"""The Gavish-Donoho rank of a table, under even or uneven noise."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtr

from skmanifoldcheck._validation import Floats, check_choice, check_number
from skmanifoldcheck.dimension._evening import Evening
from skmanifoldcheck.dimension._marchenko_pastur import (
    known_noise_coefficient,
    unknown_noise_coefficient,
)
from skmanifoldcheck.dimension._spectrum import Spectrum
from skmanifoldcheck.dimension._svd import short_svd

# Up to this many singular values have no median that could tell noise from signal.
_TOO_FEW_FOR_NOISE = 3
# A column with this share of its axis inside the signal is a component by itself.
_LONE_LEVERAGE = 0.9
_BEYOND_CHANCE = 1e-6


class SignalRank(NamedTuple):
    """What `gavish_donoho_rank` finds.

    Attributes
    ----------
    rank : int
        The number of components above the noise.
    threshold : float
        On the scale of the table's singular values, ``rank`` of which exceed it.
    beta : float
        The shorter side over the longer, counting distinct rows and varying columns.
    column_weights : ndarray of shape (n_features,) or None
        Factors that even out the columns' noise, if it was found to be uneven.
    """

    rank: int
    threshold: float
    beta: float
    column_weights: Floats | None = None


def gavish_donoho_rank(spectrum: Spectrum, *, noise: str | float = "auto") -> SignalRank:
    """Count the components that stand above the noise [1]_.

    Parameters
    ----------
    spectrum : Spectrum
    noise : {"auto", "white"} or float, default="auto"
        ``"white"`` takes one unknown noise level from the median singular value, ``"auto"``
        first evens out the columns' noise if it is uneven, and a number is a known deviation.

    Returns
    -------
    SignalRank

    References
    ----------
    .. [1] Gavish and Donoho, "The optimal hard threshold for singular values is 4/sqrt(3)",
       IEEE Transactions on Information Theory 60, 2014.

    Examples
    --------
    >>> from skmanifoldcheck.dimension import compute_spectrum
    >>> rng = np.random.default_rng(0)
    >>> signal = rng.normal(size=(300, 2)) @ rng.normal(size=(2, 30))
    >>> X = signal + rng.normal(size=(300, 30)) * np.geomspace(0.03, 3, 30)
    >>> gavish_donoho_rank(compute_spectrum(X)).rank
    2
    """
    return find_rank(spectrum, noise, Evening(spectrum))


def find_rank(spectrum: Spectrum, noise: str | float, evening: Evening) -> SignalRank:
    """`gavish_donoho_rank`, with an evening that later steps can share."""
    if isinstance(noise, str):
        check_choice(noise, "noise", ("auto", "white"))
    else:
        check_number(noise, "noise", low=0)
    if noise == "auto" and is_decorrelated(spectrum):
        noise = "white"  # component scores differ in variance by design, and that is their signal
    values, n_rows = spectrum.singular_values, spectrum.n_distinct
    repeats = spectrum.n_samples / n_rows
    if spectrum.distinct is not None:
        once = find_rank(spectrum.distinct, noise, evening)
        return once._replace(threshold=_parting(values, once.rank, once.threshold * repeats**0.5))
    short, long = sorted((n_rows, int(spectrum.varying.sum())))
    beta = short / long
    if not isinstance(noise, str):
        threshold = known_noise_coefficient(beta) * np.sqrt(long * repeats) * noise
        rank = int(np.sum(values[: spectrum.numerical_rank] > threshold))
        return SignalRank(rank, _parting(values, rank, threshold), beta)
    if _is_noiseless(spectrum):
        rank = spectrum.numerical_rank
        return SignalRank(rank, _parting(values, rank, 0.0), beta)
    if spectrum.numerical_rank < min(short, n_rows - 1):  # redundant columns bring no noise
        short, beta = spectrum.numerical_rank, spectrum.numerical_rank / n_rows
    omega = unknown_noise_coefficient(beta)
    threshold = omega * float(np.median(values[:short]))
    white = SignalRank(int(np.sum(values > threshold)), threshold, beta)
    if noise == "white" or _noise_is_even(spectrum, white.rank):
        return white
    weights, _, evened, _ = evening.result
    rank = int(np.sum(evened > omega * np.median(evened)))
    # Evening may add components only if what it leaves below the threshold looks like noise.
    if rank > white.rank and not ends_like_noise(evened, beta):
        return white
    return SignalRank(rank, _parting(values, rank, threshold), beta, weights)


def signal_filter(
    spectrum: Spectrum, signal: SignalRank, evening: Evening
) -> tuple[Floats, Floats]:
    """Two matrices whose product takes centred rows to their signal."""
    if signal.column_weights is None:
        axes = spectrum.axes[: signal.rank].copy()
        return axes.T, axes
    root, kept = spectrum.root[: spectrum.numerical_rank], slice(signal.rank)
    weights, left, values, axes = evening.result
    if spectrum.distinct is not None:  # the copies count here
        left, values, axes = short_svd(root * weights)
    return (axes[kept] * weights).T / values[kept], left[:, kept].T @ root


def is_decorrelated(spectrum: Spectrum) -> bool:
    """Whether the columns are less correlated than chance allows, as component scores are."""
    n_columns = int(spectrum.varying.sum())
    if not 1 < n_columns < spectrum.n_samples:
        return False
    root = spectrum.root[:, spectrum.varying] / spectrum.singular_values[0]
    root /= np.linalg.norm(root, axis=0)
    statistic = (spectrum.n_samples - 1) * np.sum(np.triu(root.T @ root, 1) ** 2)
    return bool(chdtr(n_columns * (n_columns - 1) / 2, statistic) < _BEYOND_CHANCE)


def ends_like_noise(values: Floats, beta: float) -> bool:
    """Whether the smallest singular value is about as near the median as white noise puts it."""
    return bool(values[-1] >= 0.8 * (1 - np.sqrt(beta)) * np.median(values))


def _parting(values: Floats, rank: int, preferred: float) -> float:
    """A threshold that exactly ``rank`` values exceed: the preferred one, if it is such."""
    above, below = np.r_[2 * values[0], values, 0.0][rank : rank + 2]
    fits = np.sum(values > preferred) == rank
    return float(preferred if fits else (above + below) / 2)


def _is_noiseless(spectrum: Spectrum) -> bool:
    """Whether the table is of exactly low rank, and not noisy with a few redundant columns."""
    rank, varying = spectrum.numerical_rank, spectrum.varying
    if rank >= spectrum.n_distinct - 1:
        return False
    if rank <= _TOO_FEW_FOR_NOISE:
        return rank < len(varying)
    full = min(spectrum.n_distinct - 1, varying.sum())
    if full - rank < max(2, full / 10):
        return False
    # A column with noise of its own is no combination of the others: its leverage is 1.
    root = spectrum.root[:rank, varying]
    basis = np.linalg.qr((root / np.abs(root).max(axis=0)).T).Q
    return bool(2 * rank <= varying.sum() or np.all(np.sum(basis**2, axis=1) < 1 - 1e-9))


def _noise_is_even(spectrum: Spectrum, rank: int) -> bool:
    """Whether one noise level explains what is left of every column beyond ``rank`` axes."""
    squares = spectrum.components[:, spectrum.varying] ** 2
    leverages = squares[:rank].sum(axis=0)
    # Beside a signal that the columns share, a column that stands alone is merely noisy.
    if leverages.max() > _LONE_LEVERAGE and np.sum(leverages > 0.75) < rank:
        return False
    residuals = spectrum.explained_variance_ratio[rank:] @ squares[rank:]
    quiet = leverages <= _LONE_LEVERAGE
    levels = np.log(residuals[quiet].clip(1e-300) / (1 - leverages[quiet]))
    # Bartlett's test: under even noise this is about chi-squared, a degree for each column.
    statistic = np.sum((levels - levels.mean()) ** 2) * (spectrum.n_distinct - 1 - rank) / 2
    return bool(statistic <= len(levels) + 3 * np.sqrt(2 * len(levels)))
