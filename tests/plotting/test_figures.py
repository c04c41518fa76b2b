"""Each figure draws the numbers that it claims to."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import skmanifoldcheck as smc
from skmanifoldcheck import inference, plotting
from skmanifoldcheck.datasets import make_paper_spectrum, make_shape

PAPER = make_paper_spectrum(random_state=0)
RING = make_shape("ring", 100, random_state=0).X
BLOBS = np.random.default_rng(0).normal(size=(450, 3)) + np.repeat(9 * np.eye(3, k=-1), 150, axis=0)


def test_the_papers_threshold_elbow_and_median(ax):
    pca = smc.GavishDonohoPCA(noise="white").fit(PAPER)
    values = plotting.SingularValueDisplay.from_estimator(pca, ax=ax).artists_
    assert_allclose(values["Above (2)"].get_offsets(), [[1, 24.36], [2, 12.2]])
    assert "Threshold, 4.75" in values
    elbow = plotting.ReconstructionErrorDisplay.from_estimator(smc.ElbowID().fit(PAPER), ax=ax)
    assert elbow.elbow == 2 and elbow.errors[0] == pytest.approx(9, abs=0.01)
    law = plotting.MarchenkoPasturDisplay.from_estimator(pca, ax=ax).artists_
    t, density = law["Marchenko-Pastur law"].get_data()
    below = t <= law["Median, 0.966"].get_xdata()[0]
    assert np.trapezoid(density[below], t[below]) == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("n_features", [1, 2, 9, 40])
def test_andrews_curves_keep_distances(n_features, ax):
    X = np.random.default_rng(0).normal(size=(2, n_features))
    display = plotting.AndrewsDisplay.from_data(X, ["a", "b"], ax=ax)
    (t, f), (_, g) = (lines.get_segments()[0].T for lines in display.artists_.values())
    assert np.trapezoid((f - g) ** 2, t) == pytest.approx(np.pi * np.sum((X[0] - X[1]) ** 2))


def test_andrews_curves_keep_a_rare_group(ax):
    display = plotting.AndrewsDisplay.from_data(RING, np.arange(100) == 0, max_curves=10, ax=ax)
    assert [len(lines.get_segments()) for lines in display.artists_.values()] == [10, 1]


@pytest.mark.parametrize("pca", [PCA(), make_pipeline(StandardScaler(with_std=False), PCA())])
def test_loadings_show_the_heaviest_columns_by_name(pca, ax):
    X = pd.DataFrame(PAPER * [1, 1, 100, 1, 1, 1, 100, 1, 1], columns=list("abcdefghi"))
    plotting.LoadingsDisplay.from_estimator(pca.fit(X), max_features=2, ax=ax)
    assert [tick.get_text() for tick in ax.get_yticklabels()] == ["c", "g"]
    assert ax.get_ylabel() == "Heaviest 2 of 9 columns"


def test_diagram_and_barcode_keep_the_longest_and_the_endless_bars(ax):
    rips = smc.RipsPersistence().fit(RING)
    loop = max(rips.diagrams_[1], key=np.ptp)
    diagram = plotting.PersistenceDiagramDisplay.from_estimator(rips, max_bars=1, ax=ax)
    pieces, loops, never = diagram.artists_.values()
    assert_allclose(loops.get_offsets(), [loop])
    assert pieces.get_offsets()[0, 1] == never.get_ydata()[0] > loop[1]
    _, loops, _ = plotting.BarcodeDisplay.from_estimator(rips, ax=ax).artists_.values()
    assert_allclose(loops.get_segments()[0][:, 0], loop)


def test_cosine_curves_are_densities(ax):
    display = plotting.CosineDistanceDisplay.from_estimator(smc.CircleModel().fit(PAPER), ax=ax)
    areas = [2 * np.mean(density) for density in display.densities.values()]
    assert areas[0] == pytest.approx(1)
    assert_allclose(areas, np.ones(4), atol=0.1)


def test_a_mixture_is_drawn_in_the_datas_units_without_its_boundary_mass(ax):
    X = 100 * np.r_[np.random.default_rng(0).beta(2, 5, 900), np.zeros(100)][:, None]
    mixture = smc.BetaMixture(1, support=(0, 100)).fit(X)
    display = plotting.MixtureDisplay.from_estimator(mixture, X, ax=ax)
    x, density = display.artists_["Mixture"].get_data()
    assert_allclose(0.9 * density, np.exp(mixture.score_samples(x[:, None])))
    assert "Data, less 10.0% on the edges" in display.artists_


def test_a_test_that_finds_nothing_is_drawn_within_chance(ax):
    result = inference.cluster_test(RING)
    chance, statistic = plotting.NullDisplay.from_result(result, ax=ax).artists_.values()
    assert statistic.get_offsets()[0, 0] == result.statistic < chance.get_width()


def test_each_border_is_drawn_with_its_interval_below_the_null(ax):
    result = inference.cluster_test(BLOBS)
    null, intervals, ratios = plotting.NullDisplay.from_result(result, ax=ax).artists_.values()
    borders = result.borders[result.borders.adjacent].sort_values("ratio", ascending=False)
    assert len(borders) == 2
    assert_allclose(ratios.get_offsets()[:, 0], borders.ratio)
    ends = np.array(intervals.get_segments())[..., 0]
    assert_allclose(ends, borders[["ratio_low", "ratio_high"]])
    assert ends.max() < null.get_segments()[0][0, 0] == 1


@pytest.mark.parametrize("is_labelled", [False, True])
def test_a_borders_histogram_dips_where_its_valley_is_marked(is_labelled, ax):
    X, labels = BLOBS[:300], np.repeat(["a", "b"], 150)
    result = inference.separation_test(X, labels) if is_labelled else inference.cluster_test(X)
    display = plotting.BorderDisplay.from_result(result, *"ab" * is_labelled, ax=ax)
    heights, edges, _ = ax.patches[1].get_data()
    low, high = display.valley
    inside = heights[(edges[1:] > low + 1e-9) & (edges[:-1] < high - 1e-9)]
    peaks = heights[edges[1:] <= low].max(), heights[edges[:-1] >= high].max()
    assert heights.sum() >= 294 and inside.mean() < 0.3 * min(peaks)


def test_a_judged_map_is_drawn_with_its_gaps(ax):
    check = inference.check_embedding(BLOBS, BLOBS[:, :2])
    drawn = plotting.MapDisplay.from_result(check, ax=ax).artists_
    gaps = np.array(drawn["\N{CHECK MARK} real gap (2)"].get_segments())[:, :2]
    assert_allclose(gaps, np.stack([np.vstack(check.gaps.start), np.vstack(check.gaps.end)], 1))
    assert [len(drawn[cluster].get_offsets()) for cluster in "012"] == [150] * 3


def test_a_real_ring_is_traced_along_its_rows_however_it_is_bent(ax):
    x, y = make_shape("ring", 300, n_features=2, noise=0.02, random_state=0).X.T
    Y = np.column_stack([3 * x, y + x**2])
    drawn = plotting.MapDisplay.from_result(
        inference.check_embedding(np.c_[x, y], Y), ax=ax
    ).artists_
    (trace,) = drawn["\N{CHECK MARK} real ring (1)"].get_segments()
    unbent = trace[:, 0] / 3 + 1j * (trace[:, 1] - (trace[:, 0] / 3) ** 2)
    assert_allclose(np.abs(unbent), np.hypot(x, y).mean(), rtol=0.05)
    assert np.ptp(np.unwrap(np.angle(unbent))) == pytest.approx(2 * np.pi)


def test_a_hidden_loop_is_drawn_open_with_its_ratio(ax):
    result = inference.loop_test(make_shape("hidden_ring", random_state=0).X)
    dots = plotting.MapDisplay.from_result(result, ax=ax).coordinates
    radii = np.linalg.norm(dots - dots.mean(axis=0), axis=1)
    assert np.quantile(radii, 0.02) > 0.5 * np.median(radii)
    display = plotting.NullDisplay.from_result(result, ax=ax)
    assert display.labels == ["Loop 1"] and display.intervals[0, 1] < 1


def test_the_dimension_is_read_at_the_marked_scale(ax):
    estimator = smc.MultiscaleID().fit(make_shape("ring", random_state=0).X)
    level, mark = plotting.DimensionDisplay.from_estimator(estimator, ax=ax).artists_.values()
    assert level.get_ydata()[0] == estimator.dimension_
    scales, dimensions = ax.lines[0].get_data()
    assert dimensions[scales == mark.get_xdata()[0]] == pytest.approx(1, abs=0.3)


@pytest.mark.parametrize("metric", ["euclidean", "precomputed"])
def test_a_perfect_map_lies_on_the_shepard_line(metric, ax):
    X = squareform(pdist(RING)) if metric == "precomputed" else RING
    display = plotting.ShepardDisplay.from_data(X, 3 * RING, metric=metric, max_rows=20, ax=ax)
    for x, y in (ax.collections[0].get_offsets().T, ax.lines[0].get_data()):
        assert_allclose(y, 3 * np.asarray(x))
    assert len(display.data_distances) == 190


def test_a_sweep_marks_its_best_perplexity(ax):
    sweep = inference.select_perplexity(RING, [5, 25])
    *findings, best = plotting.PerplexityDisplay.from_result(sweep, ax=ax).artists_.values()
    assert best.get_xdata()[0] == sweep.best_perplexity
    assert sum(len(dots.get_offsets()) for dots in findings) == 2


def test_a_tall_side_of_a_border_does_not_flatten_the_lower_peak():
    rng = np.random.default_rng(0)
    scores = np.r_[rng.normal(-3, 1, 100), rng.normal(3, 1, 5000)]
    chart = plotting.BorderDisplay(scores, valley=(-1, 0)).chart()
    bars = chart.marks[-1]
    assert bars.heights[bars.edges[1:] < -1].max() > 0.4 * chart.y.limits[1]
    assert "cut off" in chart.y.name
