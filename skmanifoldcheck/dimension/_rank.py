"""The Gavish-Donoho rank of a table, under even or uneven noise."""

from typing import NamedTuple

import numpy as np

from skmanifoldcheck._validation import check_choice, check_number
from skmanifoldcheck.dimension._marchenko_pastur import (
    known_noise_coefficient,
    unknown_noise_coefficient,
)
from skmanifoldcheck.dimension._spectrum import Spectrum


class SignalRank(NamedTuple):
    """How many singular values stand above the noise, and the threshold that parts them."""

    rank: int
    threshold: float


def gavish_donoho_rank(spectrum: Spectrum, *, noise: str | float = "auto") -> SignalRank:
    """Count the components that stand above the noise."""
    values = spectrum.singular_values
    sides = spectrum.n_distinct, int(spectrum.varying.sum())
    beta, rank = min(sides) / max(sides), spectrum.numerical_rank
    if not isinstance(noise, str):
        check_number(noise, "noise", low=0)
        threshold = known_noise_coefficient(beta) * np.sqrt(max(sides)) * noise
        return SignalRank(int(np.sum(values[:rank] > threshold)), float(threshold))
    check_choice(noise, "noise", ("auto", "white"))
    threshold = unknown_noise_coefficient(beta) * np.median(values[: min(sides)])
    if rank > 0.75 * min(sides[0] - 1, sides[1]) and (rank > 3 or rank == len(values)):
        rank = int(np.sum(values > threshold))
        if noise == "auto" and sides[0] > 2 * sides[1] and spectrum.numerical_rank == sides[1]:
            root = spectrum.root[: sides[1], spectrum.varying] / values[0]
            even = np.linalg.svd(
                root * np.linalg.norm(np.linalg.inv(root), axis=1), compute_uv=False
            )
            rank = int(np.sum(even > unknown_noise_coefficient(beta) * np.median(even)))
    return SignalRank(rank, float(threshold))
