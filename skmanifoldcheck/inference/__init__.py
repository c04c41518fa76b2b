"""Tests of shape, and the verdict on a 2-D map."""

from skmanifoldcheck.inference._circle import CircleModel
from skmanifoldcheck.inference._clusters import ClusterTest, cluster_test
from skmanifoldcheck.inference._embedding import EmbeddingCheck, check_embedding
from skmanifoldcheck.inference._finding import Finding
from skmanifoldcheck.inference._loops import LoopTest, loop_test
from skmanifoldcheck.inference._perplexity import PerplexitySweep, select_perplexity
from skmanifoldcheck.inference._result import ShapeTest
from skmanifoldcheck.inference._voids import VoidTest, void_test

__all__ = [
    "CircleModel",
    "ClusterTest",
    "EmbeddingCheck",
    "Finding",
    "LoopTest",
    "PerplexitySweep",
    "ShapeTest",
    "VoidTest",
    "check_embedding",
    "cluster_test",
    "loop_test",
    "select_perplexity",
    "void_test",
]
