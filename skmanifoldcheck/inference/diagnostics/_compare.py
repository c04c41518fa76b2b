"""Several maps of one table, ranked."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from skmanifoldcheck._validation import Seed, Table, check_table
from skmanifoldcheck._words import listed
from skmanifoldcheck.distances import Metric
from skmanifoldcheck.inference.diagnostics._embedding import (
    EmbeddingCheck,
    checked_map,
    faults_of,
    judge,
)
from skmanifoldcheck.inference.diagnostics._readings import READINGS
from skmanifoldcheck.inference.diagnostics._reference import MIN_ROWS, analyse_table

_NOTICEABLE = 0.005  # a difference between two readings' scores


@dataclass(frozen=True, eq=False, repr=False)
class EmbeddingComparison:
    """The outcome of `compare_embeddings`. It prints as its table.

    Attributes
    ----------
    checks : dict of EmbeddingCheck
        By name, in the order given.
    """

    checks: Mapping[str, EmbeddingCheck]

    @property
    def ranking(self) -> list[str]:
        """The names, best first."""
        return sorted(self.checks, key=lambda name: -self.checks[name].score)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each map, best first: ``verdict``, ``score``, its readings and ``reason``."""
        best, *others = self.ranking
        rows = {
            name: {
                "verdict": self.checks[name].verdict,
                "score": self.checks[name].score,
                **self.checks[name].readings["score"],
                "reason": self._reason(name, best),
            }
            for name in (best, *others)
        }
        return pd.DataFrame.from_dict(rows, orient="index")

    def _reason(self, name: str, best: str) -> str:
        ours, theirs = self.checks[name], self.checks[best]
        faults = faults_of(ours)
        if name == best:
            return f"It has the highest score{f', though it {faults}' if faults else ''}."
        if faults:
            return f"It {faults}."
        losses = theirs.readings["score"] - ours.readings["score"]
        if worse := losses[losses > _NOTICEABLE].sort_values(ascending=False).index.tolist():
            return f"It keeps the {listed(READINGS[name] for name in worse)} less well."
        return f"It is about as good as {best}."

    def __repr__(self) -> str:
        return self.table.to_string(float_format="{:.3f}".format)


def compare_embeddings(
    X: Table,
    embeddings: Mapping[str, Table],
    *,
    metric: Metric = "euclidean",
    alpha: float = 0.05,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> EmbeddingComparison:
    """Rank several maps of one table by how little they mislead, and say why.

    The table is analysed once, and each map gets the check that `check_embedding` would give it.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
        The data, taken as given and not standardised.
    embeddings : dict of array-like of shape (n_samples, 2) or (n_samples, 3)
        The maps, by name.
    metric : str or callable, default="euclidean"
        The distance between rows of X.
    alpha : float, default=0.05
        The level of each test.
    random_state : int, Generator or RandomState, default=0
    n_jobs : int, optional
        Workers. The result does not depend on it.

    Returns
    -------
    EmbeddingComparison

    Examples
    --------
    >>> from skmanifoldcheck.datasets import make_shape
    >>> X = make_shape("hidden_clusters", random_state=0).X
    >>> comparison = compare_embeddings(X, {"top": X[:, :2], "side": X[:, 1:]})
    >>> comparison.ranking, comparison.table.loc["top", "reason"]
    (['side', 'top'], 'It hides clusters.')
    """
    X = check_table(X, min_rows=MIN_ROWS, accept_sparse=True)
    if not (isinstance(embeddings, Mapping) and embeddings):
        raise ValueError("embeddings must be a dict of maps by name, such as {'umap': Y}.")
    maps = {name: checked_map(Y, X.shape[0], f"The map {name!r}") for name, Y in embeddings.items()}
    reference = analyse_table(
        X, metric=metric, alpha=alpha, random_state=random_state, n_jobs=n_jobs
    )
    return EmbeddingComparison({name: judge(reference, Y) for name, Y in maps.items()})
