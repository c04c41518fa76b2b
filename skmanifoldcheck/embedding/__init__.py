"""t-SNE maps under any metric."""

from skmanifoldcheck.embedding._graph import TSNEGraph
from skmanifoldcheck.embedding._metric import chosen_metric
from skmanifoldcheck.embedding._perplexity import PerplexitySweep, perplexity_maps
from skmanifoldcheck.embedding._tsne import CosineTSNE

__all__ = ["CosineTSNE", "PerplexitySweep", "TSNEGraph", "chosen_metric", "perplexity_maps"]
