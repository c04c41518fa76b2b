"""A map's islands, and the tears between them, which t-SNE mends and the verdict names."""

from skmanifoldcheck.embedding.islands._islands import closest_pair, find_islands, fused, spread
from skmanifoldcheck.embedding.islands._links import Links, Mask, tie
from skmanifoldcheck.embedding.islands._tears import (
    N_CLOSE,
    N_WIDE,
    find_cracks,
    find_tears,
    is_long,
)

__all__ = [
    "N_CLOSE",
    "N_WIDE",
    "Links",
    "Mask",
    "closest_pair",
    "find_cracks",
    "find_islands",
    "find_tears",
    "fused",
    "is_long",
    "spread",
    "tie",
]
