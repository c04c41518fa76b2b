import json

import numpy as np
import pandas as pd
import pytest
from skdim.id import TwoNN
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import RobustScaler

from skmanifoldcheck import KaiserID, ManifoldCheck
from skmanifoldcheck.datasets import make_shape
from tests.contract import check_contract

X = np.random.default_rng(0).normal(size=(60, 5))


def findings(table, y=None, **options):
    return {f.kind: f for f in ManifoldCheck(**options).fit(table, y).report_.findings}


def summary(check):
    return check.verdict_, check.n_clusters_, check.n_loops_, check.n_voids_, check.dimension_


def test_contract():
    check_contract(ManifoldCheck())


@pytest.mark.parametrize("mask", [np.ma.masked_invalid, pd.DataFrame])
def test_every_input_row_has_a_label(mask):
    table = X + 20 * (np.arange(60) % 3 == 0)[:, None]
    table[7, 2] = np.nan
    check = ManifoldCheck().fit(mask(table))
    assert check.labels_.tolist() == [-1 if i == 7 else int(i % 3 == 0) for i in range(60)]
    assert np.flatnonzero(np.isnan(check.best_embedding_).any(axis=1)).tolist() == [7]
    assert check.separation_ is None


def test_a_real_ring_is_no_mere_ring_of_directions():
    found = findings(make_shape("ring", 200, random_state=0).X)
    assert "loops" in found
    assert not {"ring_of_directions", "time_series", "driving_rows", "few_rows"} & found.keys()


def test_what_must_not_matter():
    table = make_shape("clusters", 150, n_features=4, noise=0.05, random_state=0).X
    rng = np.random.default_rng(0)
    frozen = table.copy()
    frozen.flags.writeable = False
    expected = summary(ManifoldCheck().fit(frozen))
    assert expected[1:4] == (3, 0, 0)
    for variant in (
        rng.permutation(table),
        table[:, ::-1],
        table * [1e-150, 1, 1e3, 1e150],
        table + 1e9,
        np.asfortranarray(table, dtype=np.float32),
    ):
        assert summary(ManifoldCheck().fit(variant)) == expected


def test_the_seed_fixes_the_report_at_any_n_jobs():
    one, two = (ManifoldCheck(n_jobs=n).fit(X).report_.to_json() for n in (1, 2))
    assert one == two


@pytest.mark.parametrize(
    "table",
    [
        X[:4],
        X[:6].T,
        np.tile(X.T, 2),
        np.outer(X[:, 0], [1, 2, 3]),
        np.indices((5, 5)).reshape(2, -1).T,  # its middle row has no direction
        np.r_[np.zeros((30, 5)), X[:3]],
        X > 0,
        X * 1e150,
    ],
)
@pytest.mark.parametrize("standardize", [True, False])
def test_degenerate_tables_get_a_whole_report(table, standardize):
    report = ManifoldCheck(standardize).fit(table).report_
    assert json.loads(report.to_json())["n_samples"] == len(table)
    assert report.headline in report.to_html()
    assert {len(column) for column in report.row_table().values()} == {len(table)}


@pytest.mark.parametrize("estimator", [KaiserID(), TwoNN()])
def test_any_dimension_estimator_in_a_pipeline(estimator):
    check = ManifoldCheck(False, dimension_estimator=estimator)
    make_pipeline(RobustScaler(), check).fit(X)
    assert not hasattr(estimator, "dimension_")
    assert check.dimension_ == pytest.approx(
        estimator.fit(RobustScaler().fit_transform(X)).dimension_
    )


@pytest.mark.parametrize(
    ("table", "labels", "cause"),
    [
        (np.where(np.arange(60)[:, None] == 7, np.inf, X), None, "Row 7 of column 'x0'"),
        (np.full((20, 3), 0.1), None, "two columns that vary"),
        (X[:, :1], None, "two columns that vary"),
        (np.repeat(X[:2], 10, axis=0), None, "4 distinct rows"),
        (X, np.arange(59), "59 labels for 60 rows"),
    ],
)
def test_errors_name_the_cause(table, labels, cause):
    with pytest.raises(ValueError, match=cause):
        ManifoldCheck().fit(table, labels)
