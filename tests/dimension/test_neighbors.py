import numpy as np
import pytest
import skdim
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from scipy.stats import special_ortho_group

from skmanifoldcheck.datasets import make_shape
from skmanifoldcheck.dimension import LevinaBickelID, MultiscaleID, TwoNNID
from tests.contract import check_contract

R = np.random.default_rng
NEAREST = [TwoNNID, LevinaBickelID]
ALL = [*NEAREST, MultiscaleID]
BLOB = R(0).normal(size=(200, 3))
SPHERE = make_shape("sphere", 400, n_features=5, noise=0, random_state=0).X


def lattice(*sides):
    return np.indices(sides).reshape(len(sides), -1).T * 0.1


@pytest.mark.parametrize("Rule", ALL)
def test_contract(Rule):
    check_contract(Rule())


@pytest.mark.parametrize("Rule", ALL)
def test_precomputed_distances_give_the_same(Rule):
    table, new = np.r_[SPHERE, SPHERE[:7]], R(1).normal(size=(9, 5))
    given, own = Rule(metric="precomputed").fit(cdist(table, table)), Rule().fit(table)
    assert given.dimension_ == pytest.approx(own.dimension_)
    assert_allclose(given.transform(cdist(new, table)), own.transform(new), rtol=1e-6)


@pytest.mark.parametrize("columns", [2, 5, 30])
def test_they_agree_with_scikit_dimension(columns):
    X = R(columns).normal(size=(300, columns))
    assert TwoNNID().fit(X).dimension_ == pytest.approx(skdim.id.TwoNN().fit(X).dimension_)
    ours, theirs = LevinaBickelID().fit(X), skdim.id.MLE().fit(X)
    assert ours.dimension_ == pytest.approx(theirs.dimension_)
    assert_allclose(ours.transform(X)[:, 0], theirs.dimension_pw_)


@pytest.mark.parametrize("Rule", ALL)
@pytest.mark.parametrize("repeats", [BLOB[:5], BLOB[:50] * (1 + 2e-16), np.tile(BLOB[0], (900, 1))])
def test_repeated_rows_change_nothing(Rule, repeats):
    X = np.r_[BLOB, repeats]
    rule = Rule().fit(X)
    assert rule.dimension_ == pytest.approx(Rule().fit(BLOB).dimension_, abs=0.05)
    assert rule.dimension_ == pytest.approx(3, abs=0.4)
    assert np.median(rule.transform(BLOB)) == pytest.approx(3, abs=0.5)


@pytest.mark.parametrize("Rule", ALL)
@pytest.mark.parametrize(
    ("X", "dimension"),
    [
        (lattice(12, 12), 2),
        (lattice(12, 12) @ special_ortho_group.rvs(2, random_state=0) + 1e6, 2),
        (lattice(15, 15) + R(0).normal(scale=0.003, size=(225, 2)), 2),
        (lattice(15, 15) @ [[1, 0], [0.5, 0.75**0.5]], 2),
        (lattice(60), 1),
        (lattice(9, 9, 9), 3),
        (make_shape("stepped_curve", 200, random_state=0).X, 1),
        (np.round(3 * R(0).normal(size=(1000, 2))), 2),
    ],
)
def test_lattices_and_even_steps(Rule, X, dimension):
    rule = Rule().fit(X)
    assert rule.dimension_ == pytest.approx(dimension, rel=0.15)
    assert np.median(rule.transform(X)) == pytest.approx(dimension, rel=0.2)


@pytest.mark.parametrize("Rule", NEAREST)
def test_random_rows_are_not_called_regular(Rule):
    assert not any(
        Rule().fit(R(seed).normal(size=(60, 1 + seed % 9))).regular_ for seed in range(50)
    )


@pytest.mark.parametrize("Rule", ALL)
@pytest.mark.parametrize(
    "metric", ["cosine", "sqeuclidean", "cityblock", "geodesic", lambda a, b: abs(a - b).max()]
)
def test_the_metric_does_not_change_a_spheres_dimension(Rule, metric):
    X = SPHERE[:150] if callable(metric) else SPHERE
    rule = Rule(metric=metric).fit(X)
    assert rule.dimension_ == pytest.approx(2, abs=0.35)
    assert np.median(rule.transform(X[:30])) == pytest.approx(2, abs=0.5)


@pytest.mark.parametrize("Rule", ALL)
def test_row_length_does_not_matter_under_cosine(Rule):
    rays = np.r_[SPHERE, SPHERE] * R(1).uniform(0.1, 9, size=(800, 1))
    expected = Rule(metric="cosine").fit(SPHERE).dimension_
    assert Rule(metric="cosine").fit(rays).dimension_ == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("Rule", ALL)
def test_local_dimensions_tell_a_line_from_a_plane(Rule):
    line, plane = (
        R(0).uniform(size=(400, 3)) * [1, 0, 0],
        R(1).uniform(size=(400, 3)) * [0, 1, 1] + 3,
    )
    rule = Rule().fit(np.r_[line[50:], plane[50:]])
    medians = [np.median(rule.transform(new[:50])) for new in (line, plane)]
    assert_allclose(medians, [1, 2], rtol=0.2)


@pytest.mark.parametrize("Rule", ALL)
def test_a_sample_of_a_large_table_serves_in_any_row_order(Rule):
    X = R(0).normal(size=(4000, 3))
    first, second = (Rule(max_samples=1500).fit(table).dimension_ for table in (X, X[::-1]))
    assert first == pytest.approx(second)
    assert first == pytest.approx(3, abs=0.25)


@pytest.mark.parametrize("Rule", ALL)
def test_tiny_and_degenerate_tables(Rule):
    for X in BLOB[:3], BLOB[:7], np.eye(6), BLOB[:, :1]:
        rule = Rule().fit(X)
        assert np.all(np.isfinite(values := np.append(rule.transform(X), rule.dimension_)))
        assert values.min() > 0
    with pytest.raises(ValueError, match="3 distinct rows; X has 1"):
        Rule().fit(np.full((20, 3), 0.1))
    with pytest.raises(ValueError, match="Row 4 is all zeros"):
        Rule(metric="cosine").fit(BLOB * (np.arange(200) != 4)[:, None])
