"""What gudhi computes for us. Only its MIT-licensed parts are called."""

from importlib import import_module
from types import ModuleType

import numpy as np

from skmanifoldcheck._validation import Floats, Indices


def import_gudhi(module: str, job: str) -> ModuleType:
    """One of gudhi's modules, or an error that says what needs it."""
    try:
        return import_module(f"gudhi.{module}")
    except ImportError as error:
        raise ImportError(
            f"{job} needs gudhi, which is not installed. It has no wheel for ARM Linux or ARM "
            "Windows; elsewhere run `pip install gudhi`, and there try conda-forge."
        ) from error


def gudhi_edges(D: Floats, degrees: list[int], coefficients: int) -> list[Indices]:
    """For each degree above 0, the edges at which bars begin and end, of shape (n_bars, 2, 2).

    gudhi returns radii alone. It is given each edge's rank for its length, so that a radius names
    one edge even where lengths tie.
    """
    job = "Persistence above degree 2, or with coefficients other than 2,"
    rips = import_gudhi("sklearn.rips_persistence", job).RipsPersistence(
        degrees, input_type="full distance matrix", homology_coeff_field=coefficients
    )
    edges = np.column_stack(np.tril_indices(len(D), -1))
    edges = edges[D[tuple(edges.T)].argsort(kind="stable")]
    ranks = np.zeros_like(D)
    ranks[tuple(edges.T)] = np.arange(1, len(edges) + 1)
    (diagrams,) = rips.fit_transform([ranks + ranks.T])
    return [edges[np.reshape(bars, (-1, 2)).astype(np.intp) - 1] for bars in diagrams]
