"""How many dimensions a table has: from its spectrum, and from its rows' neighbours."""

from skmanifoldcheck.dimension._marchenko_pastur import (
    known_noise_coefficient,
    marchenko_pastur_density,
    marchenko_pastur_median,
    marchenko_pastur_support,
    unknown_noise_coefficient,
)
from skmanifoldcheck.dimension._rank import SignalRank, gavish_donoho_rank
from skmanifoldcheck.dimension._rules import (
    elbow_dimension,
    kaiser_dimension,
    participation_ratio,
    reconstruction_error,
)
from skmanifoldcheck.dimension._spectrum import Spectrum, compute_spectrum

__all__ = [
    "SignalRank",
    "Spectrum",
    "compute_spectrum",
    "elbow_dimension",
    "gavish_donoho_rank",
    "kaiser_dimension",
    "known_noise_coefficient",
    "marchenko_pastur_density",
    "marchenko_pastur_median",
    "marchenko_pastur_support",
    "participation_ratio",
    "reconstruction_error",
    "unknown_noise_coefficient",
]
