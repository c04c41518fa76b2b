"""Clusters: proposing groups of rows, and testing the borders between them."""

from skmanifoldcheck.inference.clusters._clusters import ClusterTest, cluster_test

__all__ = ["ClusterTest", "cluster_test"]
