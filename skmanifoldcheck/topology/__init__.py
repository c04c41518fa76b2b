"""Persistent homology: diagrams, distances between them, and circular coordinates."""

from skmanifoldcheck.topology._features import PersistenceFeatures
from skmanifoldcheck.topology._filtration import RipsFiltration, rips_diagrams
from skmanifoldcheck.topology._matching import bottleneck_distance, wasserstein_distance
from skmanifoldcheck.topology._persistence import RipsPersistence

__all__ = [
    "PersistenceFeatures",
    "RipsFiltration",
    "RipsPersistence",
    "bottleneck_distance",
    "rips_diagrams",
    "wasserstein_distance",
]
