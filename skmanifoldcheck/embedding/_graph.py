"""One neighbour search, and any number of t-SNE maps from it."""

import warnings
from functools import cached_property

import numpy as np

from skmanifoldcheck._validation import (
    Floats,
    Seed,
    Table,
    check_choice,
    check_table,
    child_seeds,
    make_rng,
)
from skmanifoldcheck.distances import Metric
from skmanifoldcheck.embedding._affinities import MAX_PERPLEXITY_PER_NEIGHBOR, neighbor_count
from skmanifoldcheck.embedding._initialization import principal_layout, standard_layout
from skmanifoldcheck.embedding._map import N_ITER, Map, Problem, pose, solve
from skmanifoldcheck.embedding._placement import place
from skmanifoldcheck.embedding._search import relative_squares, search


class TSNEGraph:
    """A table's neighbours, from which the maps of `CosineTSNE` are made with no new search.

    Parameters
    ----------
    X : ndarray or CSR matrix of shape (n_samples, n_features)
        A validated table of two rows or more.
    metric : str or callable, default="euclidean"
    max_perplexity : float, default=50
        The largest that `embed` will be asked for.
    n_jobs : int, default=None

    Attributes
    ----------
    rows : MappedRows
    squares : Neighbors
        Of the distinct rows, with squared distances in each row's own unit.
    """

    def __init__(
        self,
        X: Table,
        *,
        metric: Metric = "euclidean",
        max_perplexity: float = 50,
        n_jobs: int | None = None,
    ) -> None:
        k = neighbor_count(max_perplexity, X.shape[0] - 1)
        self.rows, neighbors = search(X, metric, k, n_jobs)
        self._sparseness = (neighbors.distances[:, :3] / 3).sum(axis=1)
        self.squares = relative_squares(neighbors, metric)
        self._n_wanted = neighbor_count(max_perplexity, len(self.rows.first) - 1)

    def usable_perplexity(self, perplexity: float, *, warn: bool = False) -> float:
        """The perplexity, or the largest for which the rows have enough neighbours."""
        n_rows, k = self.squares.indices.shape
        limit, cause = (n_rows - 1) / 3, f"{n_rows} distinct rows"
        if k < self._n_wanted and MAX_PERPLEXITY_PER_NEIGHBOR * k < limit:
            limit, cause = MAX_PERPLEXITY_PER_NEIGHBOR * k, f"a graph of {k} neighbours a row"
        limit = max(1.0, limit)
        if warn and perplexity > limit:
            message = f"perplexity={perplexity:g} is too large for {cause}; using {limit:.4g}."
            warnings.warn(message, stacklevel=3)
        return min(float(perplexity), limit)

    def embed(
        self,
        perplexity: float = 30,
        *,
        init: Floats | None = None,
        random_state: Seed = 0,
        max_iter: int = N_ITER,
        n_jobs: int | None = None,
    ) -> Map:
        """A map of every row: in the plane, or with as many columns as a given ``init``."""
        n_components, start = (2, "pca") if init is None else (init.shape[1], init)
        problem = self.pose(perplexity, n_components, start, random_state, n_jobs)
        return solve(problem, n_iter=max_iter, n_jobs=n_jobs)

    def pose(
        self,
        perplexity: float,
        n_components: int,
        init: str | Table,
        random_state: Seed,
        n_jobs: int | None,
        mend: bool = True,
    ) -> Problem:
        """All that the descent needs, so that the graph can be let go before it starts."""
        jitter_seed, layout_seed = child_seeds(random_state, 2)
        layout = standard_layout(self._layout(init, n_components, layout_seed))
        perplexity = self.usable_perplexity(perplexity)
        return pose(self.squares, layout, self.rows, perplexity, mend, jitter_seed, n_jobs)

    def place(
        self, embedding: Floats, X: Table, *, perplexity: float = 30, n_jobs: int | None = None
    ) -> Floats:
        """Positions for other validated rows on one of the maps, as `CosineTSNE.transform`."""
        return place(self.rows, embedding, X, self.usable_perplexity(perplexity), n_jobs)

    @cached_property
    def _principal_layout(self) -> Floats:
        return principal_layout(self.rows.space, self._sparseness, self.squares)

    def _layout(self, init: str | Table, n_components: int, seed: int) -> Floats:
        if np.ndim(init):
            layout, shape = check_table(init, name="init"), (len(self.rows.inverse), n_components)
            if layout.shape != shape:
                raise ValueError(f"init must have shape {shape}; got {layout.shape}.")
            return layout[self.rows.first]
        check_choice(init, "init", ("pca", "random"))
        if init == "random":
            return make_rng(seed).normal(size=(len(self.rows.first), n_components))
        return self._principal_layout[:, :n_components]
