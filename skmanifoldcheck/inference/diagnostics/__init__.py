"""The verdict on a map, and the choice among maps."""

from skmanifoldcheck.embedding import PerplexitySweep
from skmanifoldcheck.inference.diagnostics._best import BestMap, best_map
from skmanifoldcheck.inference.diagnostics._compare import EmbeddingComparison, compare_embeddings
from skmanifoldcheck.inference.diagnostics._embedding import (
    EmbeddingCheck,
    check_embedding,
    checked_map,
    faults_of,
    judge,
)
from skmanifoldcheck.inference.diagnostics._finding import Finding, p_text
from skmanifoldcheck.inference.diagnostics._perplexity import select_perplexity
from skmanifoldcheck.inference.diagnostics._picture import Raster
from skmanifoldcheck.inference.diagnostics._readings import READINGS
from skmanifoldcheck.inference.diagnostics._reference import MIN_ROWS, Reference, analyse_table

__all__ = [
    "MIN_ROWS",
    "READINGS",
    "BestMap",
    "EmbeddingCheck",
    "EmbeddingComparison",
    "Finding",
    "PerplexitySweep",
    "Raster",
    "Reference",
    "analyse_table",
    "best_map",
    "check_embedding",
    "checked_map",
    "compare_embeddings",
    "faults_of",
    "judge",
    "p_text",
    "select_perplexity",
]
