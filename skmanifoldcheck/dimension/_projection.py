"""What the estimators that project on principal axes have in common."""

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from skmanifoldcheck._rows import refuse_absurd_cell
from skmanifoldcheck._validation import Floats, Table, validate_table
from skmanifoldcheck.dimension._spectrum import Spectrum, decompose
from skmanifoldcheck.dimension._svd import centered_product


class Projection(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Keeps a run of a spectrum's axes, under the attribute names of scikit-learn's PCA."""

    def transform(self, X: Table) -> Floats:
        """Project rows on the kept components.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_components_)
        """
        check_is_fitted(self)
        X = self._validate(X, reset=False)
        return centered_product(X, self.mean_, self.components_.T / self._score_units())

    def _validate(self, X: Table, *, reset: bool) -> Table:
        # Single precision is widened a block at a time, so that a large table is never copied.
        options = {"accept_sparse": True, "keep_float32": True}
        # In a fit, the decomposition notices NaN without a pass of its own.
        min_rows = 2 if reset else 1
        return validate_table(self, X, reset=reset, min_rows=min_rows, finite=not reset, **options)

    def _decompose(self, X: Table, earlier: Spectrum | None = None) -> Spectrum:
        spectrum = decompose(X, earlier)
        values = spectrum.singular_values[: spectrum.n_samples - 1]
        if values[-1] < 1e-7 * values[0]:  # or else no cell can have drowned the others
            refuse_absurd_cell(X)
        return spectrum

    def _score_units(self) -> Floats:
        return np.ones(self.n_components_)

    def _keep(self, spectrum: Spectrum, kept: slice) -> None:
        self.spectrum_ = spectrum.singular_values.copy()
        self.mean_ = spectrum.mean.copy()
        self.n_samples_ = spectrum.n_samples
        self.components_ = spectrum.axes[kept].copy()
        self.singular_values_ = spectrum.singular_values[kept].copy()
        self.explained_variance_ = spectrum.explained_variance[kept]
        self.explained_variance_ratio_ = spectrum.explained_variance_ratio[kept]
        self.n_components_ = self._n_features_out = len(self.components_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
