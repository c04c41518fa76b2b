from itertools import combinations

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.text import Text
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skmanifoldcheck import CosineTSNE, GavishDonohoPCA
from skmanifoldcheck.plotting import MapDisplay

X, y = load_iris(return_X_y=True)
POINTS = np.random.default_rng(0).normal(size=(100, 2))


@pytest.mark.parametrize("container", [np.asarray, pd.DataFrame, pl.DataFrame])
def test_a_pipeline_is_drawn_group_by_group(container, ax):
    table = container(X)
    pipeline = make_pipeline(StandardScaler(), PCA()).fit(table)
    display = MapDisplay.from_estimator(pipeline, table, y, components=(0, 2), ax=ax)
    assert_allclose(display.artists_["1"].get_offsets(), pipeline.transform(table)[y == 1, ::2])
    assert ax.get_ylabel() == "PC3 (3.7% of variance)"


def test_skipped_components_keep_their_numbers(ax):
    pca = GavishDonohoPCA(noise=0.01, skip_components=1).fit(X)
    MapDisplay.from_estimator(pca, X, ax=ax)
    assert ax.get_xlabel() == "PC2 (5.3% of variance)"


def test_an_embedding_needs_no_rows(ax):
    tsne = CosineTSNE().fit(X[::3])
    assert_allclose(MapDisplay.from_estimator(tsne, ax=ax).coordinates, tsne.embedding_)


def test_every_group_looks_different_and_no_row_is_lost(ax):
    display = MapDisplay(POINTS, labels=[f"group {row % 25}" for row in range(100)])
    drawn = display.plot(ax).artists_
    styles = {(*d.get_facecolor()[0], d.get_paths()[0].vertices.tobytes()) for d in drawn.values()}
    assert len(styles) == 21 and list(drawn)[-1] == "5 more"
    assert sum(len(dots.get_offsets()) for dots in display.artists_.values()) == 100


def test_groups_are_listed_as_people_count(ax):
    display = MapDisplay.from_data(POINTS[:3], ["site 10", "site 2", "site 1"], ax=ax)
    assert list(display.artists_) == ["site 1", "site 2", "site 10"]


def test_labels_may_have_gaps(ax):
    display = MapDisplay.from_data(POINTS[:3], pd.Series(["a", None, ""], dtype=object), ax=ax)
    assert set(display.artists_) == {"a", "None", "(blank)"}


def test_a_quantity_gets_a_scale_and_its_gaps_are_drawn(ax):
    display = MapDisplay.from_data(POINTS, np.r_[np.nan, 1:100], ax=ax)
    assert display.artists_["Value"].get_clim() == (1, 99)
    assert_allclose(display.artists_["No value"].get_offsets(), POINTS[:1])


@pytest.mark.parametrize("angles", [[0, np.pi / 2, -np.pi / 2], [[1, 0], [0, 1], [0, -1]]])
def test_angles_are_shown_in_degrees(angles, ax):
    (dots,) = MapDisplay(POINTS[:3], values=angles, scale="angle").plot(ax).artists_.values()
    assert_allclose(dots.get_array(), [0, 90, 270])
    assert_allclose(dots.to_rgba(0.0), dots.to_rgba(360.0))


def test_names_of_rows_in_one_spot_do_not_overlap(ax):
    points = np.vstack([np.full((8, 2), 3.0), POINTS])
    MapDisplay(points, highlight=range(8)).plot(ax).figure_.draw_without_rendering()
    boxes = [Text.get_window_extent(name) for name in ax.texts]
    assert len(boxes) == 8
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(ax.bbox.contains(*box.max) for box in boxes)


@pytest.mark.parametrize("seed", range(4))
def test_names_cover_no_dot_and_no_leader(seed, ax):
    points = np.random.default_rng(seed).standard_t(3, size=(300, 2))
    rows = np.hypot(*points.T).argsort()[-8:]
    MapDisplay(points, highlight=rows).plot(ax).figure_.draw_without_rendering()
    leaders = [np.linspace(name.xy, name.get_position(), 30)[:-8] for name in ax.texts]
    drawn = ax.transData.transform(np.vstack([points, *leaders]))
    assert [Text.get_window_extent(name).count_contains(drawn) for name in ax.texts] == [0] * 8


def test_a_map_of_three_columns_gets_three_axes_unless_given_two(ax):
    display = MapDisplay.from_data(X[:, :3], y, highlight=[0])
    display.figure_.draw_without_rendering()
    assert display.ax_.get_zlabel() == "Map axis 3"
    assert_allclose(display.plot(ax).artists_["1"].get_offsets(), X[y == 1, :2])


def test_rows_are_joined_in_their_order(ax):
    MapDisplay(POINTS, joined=True).plot(ax)
    assert_allclose(ax.lines[0].get_xydata(), POINTS)


def test_faded_rows_are_faint(ax):
    MapDisplay(POINTS, faded=np.arange(100) > 0).plot(ax)
    first, *others = ax.collections[0].get_facecolor()[:, 3]
    assert first > 5 * max(others)


def test_rows_can_be_highlighted_by_a_mask(ax):
    MapDisplay(POINTS, highlight=np.arange(100) == 7).plot(ax)
    assert [name.get_text() for name in ax.texts] == ["7"]


@pytest.mark.parametrize(
    ("draw", "error", "message"),
    [
        (lambda ax: MapDisplay(X).plot(ax), ValueError, "two columns"),
        (lambda ax: MapDisplay(POINTS, labels=y).plot(ax), ValueError, "each of 100 rows"),
        (lambda ax: MapDisplay(POINTS, scale="log").plot(ax), ValueError, "scale must be"),
        (lambda ax: MapDisplay.from_estimator(PCA().fit(X), ax=ax), ValueError, "pass X"),
        (lambda ax: MapDisplay.from_estimator(PCA(1).fit(X), X, ax=ax), ValueError, "components"),
        (lambda ax: MapDisplay.from_estimator(PCA(), X, ax=ax), NotFittedError, "not fitted"),
    ],
)
def test_bad_input_is_named(draw, error, message, ax):
    with pytest.raises(error, match=message):
        draw(ax)
