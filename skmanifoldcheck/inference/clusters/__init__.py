"""Clusters: proposing groups of rows, and testing the borders between them."""

from skmanifoldcheck.inference.clusters._clusters import ClusterTest, cluster_test, find_clusters
from skmanifoldcheck.inference.clusters._pairs import Profile
from skmanifoldcheck.inference.clusters._plane import discriminant_view, stray_share
from skmanifoldcheck.inference.clusters._separation import (
    MAX_GROUPS,
    SeparationTest,
    separate_groups,
    separation_test,
)

__all__ = [
    "MAX_GROUPS",
    "ClusterTest",
    "Profile",
    "SeparationTest",
    "cluster_test",
    "discriminant_view",
    "find_clusters",
    "separate_groups",
    "separation_test",
    "stray_share",
]
