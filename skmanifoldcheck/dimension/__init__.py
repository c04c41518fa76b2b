"""How many dimensions a table has: from its spectrum, and from its rows' neighbours."""

from skmanifoldcheck.dimension._linear import (
    ElbowID,
    KaiserID,
    ParallelAnalysisID,
    ParticipationRatioID,
)
from skmanifoldcheck.dimension._marchenko_pastur import (
    known_noise_coefficient,
    marchenko_pastur_density,
    marchenko_pastur_median,
    marchenko_pastur_support,
    unknown_noise_coefficient,
)
from skmanifoldcheck.dimension._multiscale import MultiscaleID
from skmanifoldcheck.dimension._neighbors import LevinaBickelID, TwoNNID
from skmanifoldcheck.dimension._pca import GavishDonohoPCA
from skmanifoldcheck.dimension._rank import SignalRank, gavish_donoho_rank
from skmanifoldcheck.dimension._rules import (
    elbow_dimension,
    kaiser_dimension,
    participation_ratio,
    reconstruction_error,
)
from skmanifoldcheck.dimension._spectrum import Spectrum, compute_spectrum

__all__ = [
    "ElbowID",
    "GavishDonohoPCA",
    "KaiserID",
    "LevinaBickelID",
    "MultiscaleID",
    "ParallelAnalysisID",
    "ParticipationRatioID",
    "SignalRank",
    "Spectrum",
    "TwoNNID",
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
