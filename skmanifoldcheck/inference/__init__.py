"""Tests of shape, and the verdict on a 2-D map."""

from skmanifoldcheck.inference._result import ShapeTest
from skmanifoldcheck.inference.clusters import (
    ClusterTest,
    Profile,
    SeparationTest,
    cluster_test,
    separation_test,
)
from skmanifoldcheck.inference.diagnostics import (
    BestMap,
    EmbeddingCheck,
    EmbeddingComparison,
    Finding,
    PerplexitySweep,
    check_embedding,
    compare_embeddings,
    select_perplexity,
)
from skmanifoldcheck.inference.holes import LoopTest, VoidTest, loop_test, void_test
from skmanifoldcheck.mixture import CircleModel

__all__ = [
    "BestMap",
    "CircleModel",
    "ClusterTest",
    "EmbeddingCheck",
    "EmbeddingComparison",
    "Finding",
    "LoopTest",
    "PerplexitySweep",
    "Profile",
    "SeparationTest",
    "ShapeTest",
    "VoidTest",
    "check_embedding",
    "cluster_test",
    "compare_embeddings",
    "loop_test",
    "select_perplexity",
    "separation_test",
    "void_test",
]
