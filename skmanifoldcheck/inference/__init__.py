"""Tests of shape, and the verdict on a 2-D map."""

from skmanifoldcheck.inference._circle import CircleModel
from skmanifoldcheck.inference._clusters import ClusterTest, cluster_test

__all__ = ["CircleModel", "ClusterTest", "cluster_test"]
