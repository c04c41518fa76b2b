"""Map scores in the form that scikit-learn's model selection takes."""

from dataclasses import dataclass

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from skmanifoldcheck._validation import Table, check_choice
from skmanifoldcheck.distances import Metric
from skmanifoldcheck.metrics._scores import SCORE_NAMES, map_scores


@dataclass(frozen=True)
class MapScorer:
    """A scorer for grid searches; see `map_scorer`."""

    name: str
    n_neighbors: int
    metric: Metric
    after: str | None

    def __call__(self, estimator: BaseEstimator, X: Table, y: ArrayLike | None = None) -> float:
        data, Y = self._data(estimator, X), _map(estimator, X)
        found = map_scores(
            data, Y, y, scores=[self.name], n_neighbors=self.n_neighbors, metric=self.metric
        )
        return getattr(found, self.name) * (-1 if self.name == "stress" else 1)

    def _data(self, estimator: BaseEstimator, X: Table) -> Table:
        if self.after is None:
            return X
        if not isinstance(estimator, Pipeline):
            raise ValueError("after names a step, so the estimator must be a Pipeline.")
        steps = list(estimator.named_steps)
        check_choice(self.after, "after", steps)
        return estimator[: steps.index(self.after) + 1].transform(X)


def map_scorer(
    name: str = "trustworthiness",
    *,
    n_neighbors: int = 5,
    metric: Metric = "euclidean",
    after: str | None = None,
) -> MapScorer:
    """A ``scoring`` argument that maps the held-out rows and scores that map.

    Greater is better, so stress is negated. A Pipeline that ends in a classifier or a clusterer
    is scored on the map that this last step receives.

    Parameters
    ----------
    name : str, default="trustworthiness"
        One of `SCORE_NAMES`. Only ``"neighborhood_hit"`` uses labels.
    n_neighbors : int, default=5
        The size of a neighbourhood among the held-out rows.
    metric : str or callable, default="euclidean"
        The distance between rows of the data. A score without labels favours maps that were
        made under this same metric; `rank_prediction` has none.
    after : str, optional
        The step of a Pipeline whose output counts as the data, such as its scaler. By default
        the data is X as given. Search no parameter of that step or of an earlier one.

    Returns
    -------
    callable
        ``scorer(estimator, X, y=None)``.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.decomposition import PCA
    >>> from sklearn.model_selection import GridSearchCV
    >>> search = GridSearchCV(PCA(2), {"whiten": [True, False]}, scoring=map_scorer("rnx_auc"))
    >>> search.fit(load_iris().data).best_params_
    {'whiten': False}
    """
    check_choice(name, "name", SCORE_NAMES)
    if metric == "precomputed":
        raise ValueError(
            "A search gives held-out rows no distances to each other, so metric cannot be "
            "'precomputed'; pass the rows and a callable metric."
        )
    return MapScorer(name, n_neighbors, metric, after)


def _map(estimator: BaseEstimator, X: Table) -> Table:
    # Discriminant analysis predicts and also maps; what k-means or a mixture transforms is no map.
    if (
        isinstance(estimator, Pipeline)
        and len(estimator) > 1
        and (
            get_tags(estimator).estimator_type in ("clusterer", "density_estimator")
            or not hasattr(estimator, "transform")
        )
    ):
        estimator = estimator[:-1]
    if not hasattr(estimator, "transform"):
        raise ValueError(f"{estimator!r} has no transform, so it cannot map held-out rows.")
    return estimator.transform(X)
