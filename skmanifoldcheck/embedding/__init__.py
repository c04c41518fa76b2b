"""t-SNE maps under any metric."""

from skmanifoldcheck.embedding._sweep import PerplexityMaps, perplexity_maps
from skmanifoldcheck.embedding._tsne import CosineTSNE

__all__ = ["CosineTSNE", "PerplexityMaps", "perplexity_maps"]
