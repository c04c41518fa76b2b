import json
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from skdim.id import TwoNN
from sklearn.datasets import load_iris, load_wine
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import RobustScaler

from skmanifoldcheck import KaiserID, ManifoldCheck
from skmanifoldcheck.datasets import make_paper_spectrum, make_shape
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


def test_json_is_strict_and_complete():
    report = ManifoldCheck().fit(load_wine(as_frame=True).data.assign(unit=1.0)).report_
    found = json.loads(report.to_json(), parse_constant=pytest.fail)
    assert (found["n_samples"], found["n_features"]) == (178, 13)
    assert found["columns_left_out"] == {"unit": "constant"}
    assert len(found["explained_variance_ratio"]) == 13
    assert_allclose(found["explained_variance_ratio"][:2], [0.362, 0.192], atol=1e-3)
    assert {"verdict", "n_clusters", "n_loops", "n_voids", "dimension"} <= found.keys()
    assert str(report).startswith(f"The PCA plot is {found['verdict']}")
    assert str(pickle.loads(pickle.dumps(report))) == str(report)


def test_a_blob_with_the_papers_spectrum_has_a_ring_of_directions_but_no_loop():
    check = ManifoldCheck(standardize=False).fit(make_paper_spectrum(random_state=0))
    assert check.n_loops_ == 0
    assert "ring_of_directions" in [finding.kind for finding in check.report_.findings]
    assert [round(d) for d in check.report_.paper.dimension_rules.values()] == [2, 2, 2, 2]


def test_a_real_ring_is_no_mere_ring_of_directions():
    found = findings(make_shape("ring", 200, random_state=0).X)
    assert "loops" in found
    assert not {"ring_of_directions", "time_series", "driving_rows", "few_rows"} & found.keys()


def test_a_wild_row_is_named():
    frame = pd.DataFrame(np.r_[X, np.full((1, 5), 1000)], index=[*range(60), "typo"])
    finding = findings(frame)["driving_rows"]
    assert finding.rows == (60,)
    assert "typo" in finding.sentence


def test_few_rows():
    assert "few_rows" in findings(X[:20])
    assert "few_rows" in findings(np.repeat(X[:20], 5, axis=0))


def test_a_time_series_is_told_from_a_sorted_table():
    blob = make_shape("gaussian", 300, random_state=0).X
    assert "time_series" in findings(np.cumsum(blob, axis=0))
    assert "time_series" not in findings(blob[np.argsort(blob.sum(axis=1))])
    assert "time_series" not in findings(load_iris().data)


def test_labels_add_a_finding_only_where_the_plot_misses_the_groups():
    blob = make_shape("gaussian", 200, random_state=0).X
    assert "groups_elsewhere" in findings(blob, blob[:, 2] > 0, standardize=False)
    for labels in (blob[:, 0] > 0, np.arange(200) % 3, blob[:, 2], np.arange(200).astype(str)):
        assert "groups_elsewhere" not in findings(blob, labels, standardize=False)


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
