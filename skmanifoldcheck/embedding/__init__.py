"""t-SNE maps under any metric."""

from skmanifoldcheck.embedding._graph import TSNEGraph
from skmanifoldcheck.embedding._perplexity import PerplexityMaps, PerplexitySweep, perplexity_maps
from skmanifoldcheck.embedding._tsne import CosineTSNE

__all__ = ["CosineTSNE", "PerplexityMaps", "PerplexitySweep", "TSNEGraph", "perplexity_maps"]
