"""PersistenceFeatures on collections of clouds."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from gudhi.representations import Landscape
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skmanifoldcheck import PersistenceFeatures, RipsPersistence
from skmanifoldcheck.datasets import make_shape

NAMES = ["landscape", "silhouette", "betti", "image"]
LABELS = ["ring", "disc"] * 12
CLOUDS = [make_shape(name, 50 + i, noise=0.05, random_state=i).X for i, name in enumerate(LABELS)]


def test_every_representation_tells_rings_from_discs_in_a_grid_search():
    pipeline = make_pipeline(PersistenceFeatures(), StandardScaler(), LogisticRegression())
    search = GridSearchCV(pipeline, {"persistencefeatures__representation": NAMES}, cv=2)
    assert search.fit(CLOUDS, LABELS).cv_results_["mean_test_score"].min() > 0.9


@pytest.mark.parametrize("name", NAMES)
def test_features_depend_on_neither_units_nor_other_clouds_nor_jobs(name):
    features = PersistenceFeatures(name, max_dimension=2)
    expected = features.fit_transform(CLOUDS[:6])
    restored = pickle.loads(pickle.dumps(features))
    np.testing.assert_allclose(restored.transform(CLOUDS[2:3]), expected[2:3])
    rescaled = [X * 2.0**-40 for X in CLOUDS[:6]]
    np.testing.assert_allclose(
        clone(features).set_params(n_jobs=2).fit_transform(rescaled), expected
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", NAMES)
def test_clouds_without_bars_give_zeros(name, capsys):
    assert not PersistenceFeatures(name).fit_transform(np.ones((3, 4, 2))).any()
    assert not capsys.readouterr().out


def test_a_gudhi_transformer_sees_the_bars_as_they_are():
    landscape = Landscape(2, 7)
    loops = [RipsPersistence().fit(X).diagrams_[1] for X in CLOUDS]
    output = PersistenceFeatures(landscape).fit_transform(CLOUDS)
    np.testing.assert_allclose(output[:, 14:], landscape.fit_transform(loops))


@pytest.mark.parametrize("library", [pd, pl])
def test_frames_in_and_out(library):
    frames = [library.DataFrame({f"x{i}": column for i, column in enumerate(X.T)}) for X in CLOUDS]
    features = PersistenceFeatures("betti", resolution=2).set_output(transform=library.__name__)
    output = features.fit(frames).transform(frames)
    assert list(output.columns) == ["H0_0", "H0_1", "H1_0", "H1_1"]
    np.testing.assert_array_equal(output.to_numpy(), features.fit_transform(CLOUDS).to_numpy())


@pytest.mark.parametrize("X", [CLOUDS[0], pd.DataFrame(CLOUDS[0]), pl.DataFrame(CLOUDS[0]), []])
def test_one_table_is_no_collection(X):
    with pytest.raises(ValueError, match="collection of clouds"):
        PersistenceFeatures().fit(X)


def test_a_bad_cloud_is_named():
    with pytest.raises(ValueError, match=r"cloud 1: .*NaN in row 0"):
        PersistenceFeatures().fit([CLOUDS[0], CLOUDS[1] * np.nan])
