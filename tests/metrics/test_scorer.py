import pickle

import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skmanifoldcheck.metrics import SCORE_NAMES, map_scorer, neighborhood_hit, trustworthiness

X, y = load_wine(return_X_y=True, as_frame=True)


@pytest.mark.parametrize("name", SCORE_NAMES)
def test_a_search_prefers_the_better_map(name):
    search = GridSearchCV(
        make_pipeline(StandardScaler(), PCA()),
        {"pca__n_components": [1, 6]},
        scoring=pickle.loads(pickle.dumps(map_scorer(name, after="standardscaler"))),
        cv=KFold(2, shuffle=True, random_state=0),
        error_score="raise",
    )
    search.fit(X, y if name == "neighborhood_hit" else None)
    assert search.best_params_ == {"pca__n_components": 6}


@pytest.mark.parametrize("last", [LogisticRegression(), KMeans(3, random_state=0)])
def test_the_map_is_what_a_final_predictor_receives(last):
    pipeline = make_pipeline(StandardScaler(), PCA(2), last).fit(X, y)
    assert map_scorer()(pipeline, X) == trustworthiness(X, pipeline[:-1].transform(X))


def test_discriminant_analysis_is_a_map():
    pipeline = make_pipeline(StandardScaler(), LinearDiscriminantAnalysis()).fit(X, y)
    expected = neighborhood_hit(pipeline.transform(X), y)
    assert map_scorer("neighborhood_hit")(pipeline, X, y) == pytest.approx(expected)


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="must be a Pipeline"):
        map_scorer(after="scaler")(PCA(2).fit(X), X)
    with pytest.raises(ValueError, match="has no transform"):
        map_scorer()(LogisticRegression(), X)
    with pytest.raises(ValueError, match="cannot be 'precomputed'"):
        map_scorer(metric="precomputed")
