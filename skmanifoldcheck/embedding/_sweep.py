"""Maps of one table at several perplexities, from one neighbour search."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from skmanifoldcheck._parallel import job_map
from skmanifoldcheck._validation import Floats, Seed, Table, check_number, check_table, child_seeds
from skmanifoldcheck.distances import Metric, Neighbors, metric_space
from skmanifoldcheck.embedding._affinities import neighbor_count
from skmanifoldcheck.embedding._agreement import agreement, scored_sizes
from skmanifoldcheck.embedding._graph import neighbor_graph, relative_squares
from skmanifoldcheck.embedding._initialization import principal_layout
from skmanifoldcheck.embedding._map import fit_map, usable_perplexity

_DEFAULT_PERPLEXITIES = (5, 8, 12, 20, 30, 50)


@dataclass(frozen=True, eq=False, kw_only=True)
class PerplexityMaps:
    """t-SNE maps of one table, with a score for each.

    Attributes
    ----------
    perplexities : ndarray of shape (n_maps,)
        The perplexities that were used, rising.
    embeddings : ndarray of shape (n_maps, n_samples, 2)
    scores : ndarray of shape (n_maps,)
        The share of each row's neighbours that a map keeps, from 0 by chance to 1, averaged
        over the neighbourhood sizes of `CosineTSNE.score`.
    kl_divergences : ndarray of shape (n_maps,)
        Each map's objective. These cannot be compared across perplexities.
    """

    perplexities: Floats
    embeddings: Floats = field(repr=False)
    scores: Floats
    kl_divergences: Floats = field(repr=False)

    @property
    def best_index(self) -> int:
        """The position of the map with the highest score."""
        return int(self.scores.argmax())

    @property
    def best_perplexity(self) -> float:
        """The perplexity of the map with the highest score."""
        return float(self.perplexities[self.best_index])

    @property
    def best_embedding(self) -> Floats:
        """The map with the highest score, of shape (n_samples, 2)."""
        return self.embeddings[self.best_index]


def perplexity_maps(
    X: Table,
    perplexities: Iterable[float] | None = None,
    *,
    metric: Metric = "cosine",
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> PerplexityMaps:
    """The maps that `CosineTSNE` makes at several perplexities, from one neighbour search.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
    perplexities : iterable of float, default=(5, 8, 12, 20, 30, 50)
        Those that are too large for the table are replaced by the largest that is not.
    metric : str or callable, default="cosine"
        As in `CosineTSNE`. The scores use it too.
    random_state : int, RandomState, Generator or None, default=0
    n_jobs : int, default=None
        The number of maps made at once, through joblib. The result does not depend on it.

    Returns
    -------
    PerplexityMaps

    See Also
    --------
    skmanifoldcheck.inference.select_perplexity : Also counts each map's loops and clusters.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> perplexity_maps(load_iris().data, [5, 30]).embeddings.shape
    (2, 150, 2)
    """
    asked = _checked(_DEFAULT_PERPLEXITIES if perplexities is None else perplexities)
    X = check_table(X, min_rows=2, accept_sparse=True)
    n_others = X.shape[0] - 1
    k = max(neighbor_count(max(asked), n_others), scored_sizes(n_others)[-1])
    rows, neighbors = neighbor_graph(X, metric, k, n_jobs)
    usable = partial(usable_perplexity, n_rows=rows.space.n_rows, warn=perplexities is not None)
    used = sorted(set(map(usable, asked)))
    layout = principal_layout(rows.space, neighbors, 2)
    (seed,) = child_seeds(random_state, 1)
    job = partial(_scored_map, relative_squares(neighbors, metric), layout, seed)
    maps, divergences, scores = map(np.array, zip(*job_map(job, used, n_jobs), strict=True))
    return PerplexityMaps(
        perplexities=np.array(used),
        embeddings=maps.take(rows.inverse, axis=1),
        scores=scores,
        kl_divergences=divergences,
    )


def _checked(perplexities: Iterable[float]) -> list[float]:
    values = list(perplexities) if isinstance(perplexities, Iterable) else []
    if not values:
        raise ValueError(f"perplexities must list at least one number; got {perplexities!r}.")
    for value in values:
        check_number(value, "Each perplexity", low=1)
    return values


def _scored_map(
    squares: Neighbors, layout: Floats, seed: int, perplexity: float
) -> tuple[Floats, float, float]:
    points, divergence = fit_map(squares, layout, perplexity, seed)
    n_others = len(points) - 1
    on_map = metric_space(points).neighbors(scored_sizes(n_others)[-1])
    return points, divergence, agreement(squares.indices, on_map.indices, n_others)
