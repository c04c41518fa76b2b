"""t-SNE maps under any metric."""

from skmanifoldcheck.embedding._tsne import CosineTSNE

__all__ = ["CosineTSNE"]
