import json
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits, load_iris, load_wine

from skmanifoldcheck import CosineTSNE, ManifoldCheck
from skmanifoldcheck.datasets import make_paper_spectrum, make_shape
from skmanifoldcheck.inference import check_embedding, cluster_test, compare_embeddings
from skmanifoldcheck.metrics import neighborhood_hit
from skmanifoldcheck.report._cautions import time_series

X = np.random.default_rng(0).normal(size=(60, 5))


def report_of(table, y=None, embedding=None, **options):
    return ManifoldCheck(**options).fit(table, y, embedding=embedding).report_


def findings(table, y=None, **options):
    return {finding.kind: finding for finding in report_of(table, y, **options).findings}


@pytest.fixture(scope="module")
def wine():
    table = load_wine(as_frame=True)
    return report_of(table.data.assign(unit=1.0), table.target)


def test_json_is_strict_and_complete(wine):
    found = json.loads(wine.to_json(), parse_constant=pytest.fail)
    assert (found["n_samples"], found["n_features"]) == (178, 13)
    assert found["columns_left_out"] == {"unit": "constant"}
    assert_allclose(found["explained_variance_ratio"][:2], [0.362, 0.192], atol=1e-3)
    assert found["maps"]["PCA"]["readings"]["neighbors"]["trusted"] is False
    assert found["best_map"]["score"] > found["maps"]["PCA"]["score"]
    assert sum(map(sum, found["clusters_by_label"].values())) == 178
    assert len(found["separation"]) == 3


def test_the_text_opens_with_the_verdict_and_what_was_done(wine):
    opening = " ".join(str(wine).split("\n\n")[0].split())
    assert opening.startswith(f"The PCA plot is {wine.verdict}")
    assert wine.steps
    assert all(sentence in opening for sentence in (wine.advice, *wine.steps))
    assert "hypothesis" not in str(wine)
    assert str(pickle.loads(pickle.dumps(wine))) == str(wine)


def test_wines_that_lie_side_by_side_are_not_called_hidden(wine):
    assert wine.verdict == "incomplete"


def test_what_the_verdict_does_not_need_waits_and_survives_pickling():
    report = report_of(X)
    assert not {"best", "paper", "findings", "separation"} & vars(report).keys()
    assert_array_equal(pickle.loads(pickle.dumps(report)).best_embedding, report.best_embedding)


def test_the_verdict_is_about_the_first_map_given():
    table = make_shape("disc", 300, random_state=0).X
    maps = {"torn": table + np.outer(table[:, 0] > 0, [1, 0]), "whole": table}
    report = report_of(table, embedding=maps, standardize=False)
    assert report.headline == "The map torn is misleading: it invents clusters."
    assert report.ranking == ["whole", "torn"]
    assert report.best.check.verdict == "faithful"
    assert_allclose(report.row_table()["torn_1"], maps["torn"][:, 0])


def test_a_wide_table_has_the_clusters_of_the_plain_test():
    rng = np.random.default_rng(0)
    X = 0.4 * rng.normal(size=(4, 400))[rng.integers(4, size=150)] + rng.normal(size=(150, 400))
    check, plain = ManifoldCheck(standardize=False).fit(X), cluster_test(X)
    assert check.n_clusters_ == plain.count == 4
    assert_array_equal(check.labels_, plain.labels)


def test_every_entry_point_gives_the_same_clusters():
    table = load_digits().data[:600]
    labels = report_of(table, standardize=False, normalize=None).check.clusters.labels
    assert labels.max() > 2
    assert_array_equal(labels, cluster_test(table).labels)
    assert_array_equal(labels, check_embedding(table, table[:, 20:22]).clusters.labels)


@pytest.mark.parametrize("name", ["hidden_clusters", "hidden_ring", "swiss_roll"])
def test_the_best_map_does_not_mislead_and_its_recipe_makes_it(name):
    table = make_shape(name, 500, random_state=0).X
    report = report_of(table * ([1, 1, 2.5] if name == "swiss_roll" else 1), standardize=False)
    assert (report.verdict, report.best.is_judged_map) == ("misleading", False)
    scope = {"report": report}
    exec("\n".join(report.best.recipe), scope)
    assert_allclose(scope["Y"], report.best_embedding)
    tsne = CosineTSNE(metric="euclidean").fit_transform(report.X)
    maps = {"pca": report.scores[:, :2], "tsne": tsne, "best": report.best_embedding}
    checks = compare_embeddings(report.X, maps).checks
    assert checks["best"].verdict != "misleading"
    assert checks["best"].score == max(check.score for check in checks.values())


def test_a_long_table_is_mapped_on_a_sample_and_the_rest_placed():
    shape = make_shape("clusters_on_octahedron", 7000, random_state=0)
    best = report_of(shape.X).best
    assert len(best.rows) < 6500
    assert np.isfinite(best.check.embedding).all(axis=1).sum() == len(best.rows)
    assert "embedding" not in vars(best)
    assert neighborhood_hit(best.embedding, shape.labels) > 0.99


def test_a_split_by_one_column_is_named():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(300, 3)), columns=["a", "b", "dose"])
    frame["dose"] += 10 * (np.arange(300) % 2)
    found = findings(frame)
    assert found["one_column"].columns == found["clusters"].columns == ("dose",)
    frame["a"] += 10 * (np.arange(300) % 2)
    found = findings(frame)
    assert "one_column" not in found
    assert set(found["clusters"].columns) == {"a", "dose"}


def test_clusters_that_repeat_a_text_column_are_said_to():
    rng = np.random.default_rng(0)
    site = np.arange(300) % 4
    frame = pd.DataFrame(rng.normal(size=(300, 4)) + 12 * np.eye(4)[site], columns=[*"abcd"])
    frame = frame.assign(
        site=np.array([*"NSEW"])[site],
        sex=rng.choice(["f", "m"], 300),
        name=[f"bird {i}" for i in range(300)],
    )
    assert findings(frame)["repeats_column"].columns == ("site",)
    assert "repeats_column" not in findings(frame.drop(columns="site"))


def test_clusters_of_tied_rows_do_not_follow_the_names_of_the_rows():
    rng = np.random.default_rng(0)
    ratings = rng.binomial(4, 0.5, (900, 2)) + 10 * rng.integers(2, size=(900, 1))
    frame = pd.DataFrame(ratings, columns=["a", "b"]).assign(name=[f"no. {i}" for i in range(900)])
    found = findings(frame)
    assert found["clusters"].columns
    assert "repeats_column" not in found


def test_a_loop_names_its_columns():
    ring = make_shape("ring", 200, random_state=0).X
    found = findings(pd.DataFrame(np.c_[X.repeat(4, 0)[:200, :1], ring], columns=[*"zxy"]))
    assert set(found["loops"].columns) == {"x", "y"}
    assert not {"ring_of_directions", "time_series", "driving_rows", "few_rows"} & found.keys()


def test_labels_are_set_against_the_clusters():
    iris = load_iris()
    report = report_of(iris.data, iris.target_names[iris.target])
    assert report.contingency["setosa"].max() == 50
    assert any(name.endswith("(mostly setosa)") for name in report.cluster_names)
    (finding,) = (f for f in report.findings if f.kind == "separation")
    assert "versicolor" in finding.evidence or report.separation.count == 3
    assert report_of(iris.data).separation is None


def test_neighbours_leave_out_the_row_itself():
    report = report_of(np.r_[X, X[:1]])
    near = report.neighbors([0, 60], 3)
    assert near[:, 0].tolist() == [60, 0]
    assert_array_equal(near[0, 1:], near[1, 1:])


def test_a_blob_with_the_papers_spectrum_has_a_ring_of_directions_but_no_loop():
    report = report_of(make_paper_spectrum(random_state=0), standardize=False)
    assert report.check.loops.count == 0
    assert "ring_of_directions" in [finding.kind for finding in report.findings]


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
    by_group = [blob + 3 * np.repeat(blob[: 300 // size], size, axis=0) for size in (5, 10, 50)]
    rank = np.tile(np.arange(50), 6)
    sizes = np.sort(blob[:, 0].reshape(6, 50)).ravel()
    numbered = np.c_[rank, sizes[:, None] + 0.1 * blob[::-1]]  # groups, each sorted by size
    for table in (blob[np.argsort(blob.sum(axis=1))], load_iris().data, *by_group, numbered):
        assert not list(time_series(table))


def test_labels_add_a_finding_only_where_the_plot_misses_the_groups():
    blob = make_shape("gaussian", 200, random_state=0).X
    assert "groups_elsewhere" in findings(blob, blob[:, 2] > 0, standardize=False)
    for labels in (blob[:, 0] > 0, np.arange(200) % 3, blob[:, 2], np.arange(200).astype(str)):
        assert "groups_elsewhere" not in findings(blob, labels, standardize=False)
