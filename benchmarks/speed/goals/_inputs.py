"""Generated tables, made with NumPy and SciPy alone so that every release gets the same."""

import numpy as np
from scipy import sparse


def clusters(n_rows, n_columns, n_clusters, spread):
    """Unit Gaussians about centres of a given spread, and each row's cluster."""
    rng = np.random.default_rng(1)
    labels = rng.integers(n_clusters, size=n_rows)
    X = rng.normal(size=(n_rows, n_columns))
    for number, center in enumerate(rng.normal(0, spread, (n_clusters, n_columns))):
        X[labels == number] += center
    return X, labels


def ratings(n_rows, n_columns=10):
    """Answers from 1 to 5 that follow one trait, so that many rows are copies."""
    rng = np.random.default_rng(1)
    opinions = rng.normal(3, 1, (n_rows, 1)) + rng.normal(0, 0.5, (n_rows, n_columns))
    return opinions.round().clip(1, 5)


def counts(n_cells, n_genes, n_types=6):
    """Sparse raw counts of cell types that differ in a twentieth of their genes."""
    rng = np.random.default_rng(1)
    boosts = np.where(rng.random((n_types, n_genes)) < 0.05, 6, 1)
    rates = rng.lognormal(-3, 1.5, n_genes) * boosts
    blocks = [rng.poisson(rate, (n_cells // n_types, n_genes)) for rate in rates]
    return sparse.csr_matrix(np.vstack(blocks), dtype=np.float32)
