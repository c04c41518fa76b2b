import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from skmanifoldcheck._rows import distinct_rows, refuse_absurd_cell, sample_rows, wild_rows

pytestmark = pytest.mark.filterwarnings("error")
FORMS = pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, sparse.csr_matrix])


def normal(*shape):
    return np.random.default_rng(0).normal(size=shape)


def test_the_fixed_sample_follows_no_period():
    rows = sample_rows(1000, 500)
    assert_array_equal(rows, np.unique(sample_rows(1000, 500)))
    assert 0.4 < (rows % 2).mean() < 0.6


@FORMS
@pytest.mark.parametrize(
    "scales", [1, 1e-320, 8e307, [1e30, 1, 1e-30, 1], [1e200, 1, 1, 1e-100], [0, 0, 0, 0]]
)
def test_copies_are_merged_as_numpy_merges_them(form, scales):
    X = np.random.default_rng(0).integers(-2, 3, (900, 4)) * np.array(scales, float)
    first, inverse, counts = distinct_rows(form(X))
    assert_array_equal(first, np.sort(np.unique(X + 0.0, axis=0, return_index=True)[1]))
    assert_array_equal(X[first][inverse], X)
    assert_array_equal(counts, np.bincount(inverse))


@FORMS
def test_round_off_makes_no_new_row_and_a_wild_cell_merges_none(form):
    X = np.vstack([normal(200, 5), normal(200, 5) * 3 / 3 + 1e-15])
    X[[0, 1], 0] = -1.7e308
    assert len(distinct_rows(form(X)).first) == 202


@FORMS
def test_the_shuffled_order_belongs_to_the_rows(form):
    X = np.repeat(normal(300, 4).round(1), 2, axis=0)
    moved = np.random.default_rng(1).permutation(X) * 7 + 3
    expected = X[distinct_rows(X, shuffle=True).first] * 7 + 3
    assert_allclose(moved[distinct_rows(form(moved), shuffle=True).first], expected)


@FORMS
@pytest.mark.parametrize(
    ("fill", "count"), [(99999, 1), (-9999, 20), (1e20, 120), (1e200, 1), (-1.79e308, 3)]
)
def test_fill_values_are_wild(form, fill, count):
    X = normal(400, 3)
    X[:count, 1] = fill
    assert_array_equal(np.flatnonzero(wild_rows(form(X))), np.arange(count))


@FORMS
@pytest.mark.parametrize("scale", [1, 1e-315, 1e305])
@pytest.mark.parametrize(("offset", "count"), [(30, 2), (900, 10), (900, 190)])
def test_a_far_group_is_not_wild(form, scale, offset, count):
    X = normal(400, 2)
    X[:count, 0] += offset
    assert not wild_rows(form(X * scale)).any()


def test_rows_beside_a_pile_of_copies_are_not_wild():
    assert not wild_rows(np.vstack([np.ones((990, 3)), normal(10, 3)])).any()
    assert not wild_rows(np.ones((5, 3))).any()


@FORMS
@pytest.mark.parametrize("value", [1e14, -1.79e308])
def test_an_absurd_cell_is_named_among_the_rows_that_count(form, value):
    X = normal(100, 3)
    X[70, 2] = value
    with pytest.raises(ValueError, match="row 70, column 2"):
        refuse_absurd_cell(form(X), rows=np.arange(10, 100))
    refuse_absurd_cell(form(X), rows=np.arange(70))


def test_a_cell_may_be_absurd_in_its_column_alone():
    X = normal(100, 3) * [1, 1e-20, 0]
    X[5, 1:] = 1
    refuse_absurd_cell(X)
    with pytest.raises(ValueError, match="row 5, column 1"):
        refuse_absurd_cell(X, by_column=True)
