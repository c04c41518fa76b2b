"""The verdict on a map."""

from skmanifoldcheck.inference.diagnostics._embedding import EmbeddingCheck, check_embedding
from skmanifoldcheck.inference.diagnostics._finding import Finding
from skmanifoldcheck.inference.diagnostics._perplexity import PerplexitySweep, select_perplexity

__all__ = ["EmbeddingCheck", "Finding", "PerplexitySweep", "check_embedding", "select_perplexity"]
