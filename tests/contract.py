"""The scikit-learn contract that every estimator meets."""

import warnings

import numpy as np
import pandas as pd
import polars as pl
from sklearn.base import clone
from sklearn.utils.estimator_checks import check_estimator


def check_contract(estimator, expected_failures=None):
    """Run scikit-learn's checks, then those it leaves out: feature names and `set_output`.

    `expected_failures` maps the name of a check to the mathematical reason why it must fail.
    """
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        check_estimator(estimator, expected_failed_checks=expected_failures, on_skip=None)
        for library in (pd, pl):
            _check_frames(clone(estimator), library)


def _check_frames(estimator, library):
    X = np.random.default_rng(0).uniform(0.1, 0.9, size=(40, 4))
    frame = library.DataFrame(dict(zip("abcd", X.T, strict=True)))
    assert list(estimator.fit(frame).feature_names_in_) == list("abcd")
    if hasattr(estimator, "transform"):
        expected = clone(estimator).fit(X).transform(X)
        estimator.set_output(transform=library.__name__)
        for output in (estimator.transform(frame), estimator.fit_transform(frame)):
            assert isinstance(output, library.DataFrame)
            assert list(output.columns) == list(estimator.get_feature_names_out())
            np.testing.assert_allclose(output.to_numpy(), expected, atol=1e-8)
