"""What the estimators that give each row a local dimension have in common."""

from abc import ABC, abstractmethod

from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from skmanifoldcheck._validation import Floats, Table, validate_table
from skmanifoldcheck.dimension._fitted import FittedRows
from skmanifoldcheck.distances import MetricTagsMixin


class LocalDimension(
    MetricTagsMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator, ABC
):
    """Transforms a row to the dimension of the fitted rows around it."""

    _rows: FittedRows

    def transform(self, X: Table) -> Floats:
        """The local dimension at each row.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            With ``metric="precomputed"``, distances to the fitted rows.

        Returns
        -------
        ndarray of shape (n_samples, 1)
        """
        check_is_fitted(self)
        X = validate_table(self, X, reset=False, accept_sparse=True)
        return self._local_dimensions(self._rows.select(X))[:, None]

    def _take_rows(self, X: Table, at_most: int | None = None) -> None:
        X = validate_table(self, X, min_rows=3, accept_sparse=True)
        self._rows = FittedRows(X, self.metric, at_most)
        self._n_features_out = 1

    @abstractmethod
    def _local_dimensions(self, X: Table) -> Floats: ...
