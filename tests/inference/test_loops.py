import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from scipy.stats import ortho_group
from sklearn.datasets import load_iris, load_wine, make_moons
from sklearn.preprocessing import scale

from skmanifoldcheck.datasets import SHAPE_NAMES, make_paper_spectrum, make_shape
from skmanifoldcheck.inference import loop_test
from skmanifoldcheck.inference._sample import prepare
from skmanifoldcheck.inference.holes import find_loops

RING = make_shape("ring", 150, n_features=3, random_state=0)


def circle(angles):
    return np.column_stack([np.cos(angles), np.sin(angles)])


def agreement(found, true):
    return max(abs(np.exp(1j * (found + sign * true)).mean()) for sign in (1, -1))


def counts(name, n_samples, draws, **options):
    shapes = (make_shape(name, n_samples, random_state=seed, **options) for seed in range(draws))
    return np.array([loop_test(shape.X).count for shape in shapes])


@pytest.mark.parametrize("name", SHAPE_NAMES)
def test_every_family_gets_its_count(name):
    shape = make_shape(name, random_state=7)
    result = loop_test(shape.X)
    assert result.count == shape.n_loops
    assert (result.pvalue <= 0.05) == (result.statistic >= result.threshold) == (result.count > 0)
    assert result.angles.shape == (500, result.count)
    assert result.plane.shape == (500, 2)


@pytest.mark.parametrize(("name", "n_samples"), [("disc", 60), ("square", 120), ("arc", 60)])
def test_false_alarms_stay_under_alpha(name, n_samples):
    assert np.mean(counts(name, n_samples, 60) > 0) <= 0.05


@pytest.mark.parametrize(
    ("name", "n_samples", "options", "truth"),
    [
        ("ring", 45, {}, 1),
        ("ring", 88, {"noise": 0.15, "n_features": 9}, 1),
        ("ring", 400, {"noise": 0.28}, 1),
        ("ring", 300, {"rounding": 0.25}, 1),
        ("torus", 600, {"noise": 0.18}, 2),
        ("flat_torus", 600, {"noise": 0.25}, 2),
    ],
)
def test_power(name, n_samples, options, truth):
    assert np.mean(counts(name, n_samples, 10, **options) == truth) >= 0.9


def test_tables_that_imitate_a_ring_have_none():
    steps = np.linspace(0, 6 * np.pi, 150)
    tables = [
        make_paper_spectrum(random_state=0),
        np.repeat(make_shape("disc", 80, random_state=0).X, 5, axis=0),
        make_shape("disc", rounding=0.3, random_state=0).X,
        np.column_stack([circle(steps), steps / 10]),
        circle(np.linspace(0, 5.5, 80)),
        load_iris().data,
        scale(load_wine().data),
    ]
    assert [loop_test(X).count for X in tables] == [0] * len(tables)


def test_two_blurred_moons_do_not_close_into_a_loop():
    tables = (make_moons(400, noise=0.1, random_state=seed)[0] for seed in range(30))
    assert sum(loop_test(X).count for X in tables) <= 2


def test_two_moons_of_few_even_steps_do_not_either():
    tables = (make_moons(100, noise=0.05, random_state=seed)[0] for seed in range(20))
    assert sum(loop_test(X).count for X in tables) <= 2


def test_clusters_that_circle_only_in_the_leading_components_are_no_loop():
    rng = np.random.default_rng(0)
    centers = np.hstack([4 * circle(np.arange(12) * np.pi / 6), 5 * np.eye(12)])
    X = centers[rng.integers(12, size=900)] + rng.normal(scale=0.7, size=(900, 14))
    assert loop_test(X[:, :2]).count == 1
    assert loop_test(X).count == 0


def test_a_curve_whose_harmonics_outweigh_its_turn_is_a_loop():
    angles = np.linspace(0, 2 * np.pi, 72, endpoint=False)
    sizes = {1: 0.6, 2: 1, 3: 0.9, 4: 0.8, 5: 0.7, 6: 0.65}
    X = np.hstack([size * circle(order * angles) for order, size in sizes.items()])
    result = loop_test(X + np.random.default_rng(0).normal(scale=0.02, size=X.shape))
    assert result.count == 1
    assert agreement(result.angles[:, 0], angles) > 0.95


@pytest.mark.parametrize("n_samples", [70, 90, 120])
def test_a_helix_of_few_even_steps_is_no_cylinder(n_samples):
    turns = np.linspace(0, 3, n_samples)
    assert loop_test(np.column_stack([circle(2 * np.pi * turns), 0.6 * turns])).count == 0


def test_a_knot_counts_once_although_its_shadow_crosses_itself():
    found = []
    for rng in map(np.random.default_rng, range(10)):
        t = rng.uniform(0, 2 * np.pi, 400)
        knot = np.column_stack([circle(t) + 2 * circle(-2 * t), np.sin(3 * t)])
        found.append(loop_test(knot + rng.normal(scale=0.08, size=knot.shape)).count)
    assert found.count(1) >= 8


@pytest.mark.parametrize("seed", range(6))
def test_a_square_bent_into_a_bowl_has_no_loop(seed):
    rng = np.random.default_rng(seed)
    waves = rng.uniform(-1, 1, (1000, 2)) @ rng.normal(scale=1.5, size=(2, 50))
    X = np.sin(waves + rng.uniform(0, 2 * np.pi, 50)) + rng.normal(scale=0.05, size=waves.shape)
    assert loop_test(X).count == 0


def test_a_square_seen_through_place_fields_seldom_has_a_loop():
    found = []
    for rng in map(np.random.default_rng, range(15)):
        offsets = rng.uniform(-1, 1, (1000, 1, 2)) - rng.uniform(-1, 1, (60, 2))
        X = np.exp(-2 * np.sum(offsets**2, axis=2)) + rng.normal(scale=0.03, size=(1000, 60))
        found.append(loop_test(X).count > 0)
    assert sum(found) <= 1


@pytest.mark.parametrize("seed", range(4))
def test_a_long_tube_has_a_loop_only_while_its_end_is_open(seed):
    rng = np.random.default_rng(seed)
    along = rng.uniform(-0.5, 8, 700)
    radii = np.sqrt(np.minimum(1 + 2 * along, 1))[:, None]
    X = np.c_[radii * circle(rng.uniform(0, 2 * np.pi, 700)), along.clip(0)]
    X += rng.normal(scale=0.05, size=X.shape)
    assert loop_test(X).count == 0
    assert loop_test(X[along > 0]).count == 1


def test_noise_between_the_turns_of_a_roll_seldom_closes_it():
    assert counts("swiss_roll", 450, 30, noise=0.08).sum() <= 3


def test_a_thick_loop_is_found_although_one_side_is_far_sparser():
    found = []
    for rng in map(np.random.default_rng, range(10)):
        ring = circle(rng.vonmises(0, 1, 1200)) * rng.lognormal(0, 0.25, (1200, 1))
        found.append(loop_test(np.c_[ring, np.zeros((1200, 2))] + rng.normal(0, 0.2, (1200, 4))))
    assert [result.count for result in found].count(1) >= 9


def test_chance_holes_in_a_long_thin_torus_are_no_loops():
    rng = np.random.default_rng(1)
    around, across = rng.uniform(0, 2 * np.pi, (2, 2000))
    X = np.hstack([3 * circle(around), circle(across)]) + rng.normal(0, 0.05, (2000, 4))
    assert loop_test(X).count == 2


def test_each_loop_names_its_own_rows_and_plane():
    shape = make_shape("three_rings", random_state=7)
    result = loop_test(shape.X)
    assert {np.unique(shape.labels[rows]).item() for rows in result.rows} == {0, 1, 2}
    for rows, plane in zip(result.rows, result.planes, strict=True):
        radii = np.linalg.norm(plane[rows], axis=1)
        assert len(rows) > 120
        assert radii.min() > 0.4 * radii.max()


def test_the_ratio_measures_what_fills_a_ring():
    rng = np.random.default_rng(0)
    angles, squares = rng.uniform(0, 2 * np.pi, 3000), rng.uniform(1, 2, 3000)
    squares[:300] -= 1  # the hole has the ring's area, and a ninth of its rows
    result = loop_test(np.sqrt(squares)[:, None] * circle(angles))
    assert result.ratio_low[0] < result.ratio[0] < result.ratio_high[0]
    assert result.ratio[0] == pytest.approx(1 / 9, rel=0.5)


def test_the_widest_gap_is_stated():
    rng = np.random.default_rng(0)
    whole, nicked = (circle(rng.uniform(gap, 2 * np.pi, 100)) for gap in (0, 0.4))
    gaps = [loop_test(X + rng.normal(0, 0.1, X.shape)).widest_gap[0] for X in (whole, nicked)]
    assert gaps[0] < gaps[1]
    assert 0.25 < gaps[1] < 0.9


def test_a_faint_loop_is_borderline_and_less_stable():
    clear, X = loop_test(RING.X), make_shape("ring", 26, random_state=0).X
    faint = loop_test(X, alpha=2 * loop_test(X).pvalue)
    assert (clear.borderline, faint.borderline) == (False, True)
    assert faint.stability[0] < clear.stability[0] == 1


def test_seeds_change_no_count():
    X = make_shape("figure_eight", rounding=0.1, random_state=0).X
    assert loop_test(X, random_state=1).pvalue == loop_test(X[::-1], random_state=2).pvalue
    assert [find_loops(prepare(X, seed=seed)).count for seed in range(3)] == [2, 2, 2]


def test_angles_and_plane_show_a_hidden_ring():
    shape = make_shape("hidden_ring", random_state=0)
    result = loop_test(shape.X)
    assert agreement(result.angles[:, 0], shape.latent[:, 0]) > 0.95
    assert agreement(np.angle(scale(result.plane) @ [1, 1j]), shape.latent[:, 0]) > 0.95


def test_a_torus_gets_both_of_its_angles():
    shape = make_shape("torus", random_state=0)
    angles = loop_test(shape.X).angles
    for true in shape.latent.T:
        assert max(agreement(found, true) for found in angles.T) > 0.85


def test_a_long_table_is_sampled_and_every_row_gets_an_angle():
    shape = make_shape("ring", 20_000, random_state=0)
    result = loop_test(shape.X)
    assert (result.count, result.n_rows_used) == (1, 6000)
    assert agreement(result.angles[:, 0], shape.latent[:, 0]) > 0.95


@pytest.mark.parametrize(
    "change",
    [
        lambda X: X[::-1],
        lambda X: X[:, ::-1],
        lambda X: X @ ortho_group.rvs(3, random_state=0),
        lambda X: X + 1e9,
        lambda X: X * 1e150,
        lambda X: X * 1e-150,
        lambda X: X.astype("f4"),
        lambda X: np.repeat(X, 3, axis=0),
        lambda X: np.column_stack([X, np.ones(len(X))]),
        np.asfortranarray,
        sparse.csr_array,
        pd.DataFrame,
    ],
)
def test_what_must_not_matter(change):
    result = loop_test(change(RING.X))
    assert result.count == 1
    assert result.statistic == pytest.approx(loop_test(RING.X).statistic, rel=0.02)


@pytest.mark.parametrize(
    "change",
    [lambda C: (C * 100 + 120).astype("u1"), lambda C: C + 1e9, lambda C: C * 1e-150],
)
def test_twenty_even_steps_round_a_circle(change):
    assert loop_test(change(circle(np.linspace(0, 2 * np.pi, 20, endpoint=False)))).count == 1


@pytest.mark.parametrize("metric", ["cosine", "cityblock", "geodesic", "diffusion", "resistance"])
def test_other_metrics(metric):
    assert loop_test(RING.X, metric=metric).count == 1


def test_precomputed_distances_equal_coordinates():
    given = loop_test(squareform(pdist(RING.X)), metric="precomputed")
    assert given.count == 1
    assert given.statistic == pytest.approx(loop_test(RING.X).statistic, rel=0.02)


def test_workers_and_pickling_change_nothing():
    X = RING.X.copy()
    X.flags.writeable = False
    serial, parallel = loop_test(X), pickle.loads(pickle.dumps(loop_test(X, n_jobs=2)))
    assert serial.pvalue == parallel.pvalue
    assert_array_equal(serial.angles, parallel.angles)


@pytest.mark.parametrize("fill", [1e6, 1e20, 9.97e36])
@pytest.mark.parametrize(
    ("n_features", "metric"), [(3, "euclidean"), (120, "euclidean"), (3, "cityblock")]
)
def test_one_fill_value_hides_nothing(fill, n_features, metric):
    X = make_shape("ring", 150, n_features=n_features, random_state=0).X
    X[5, 0] = fill
    assert loop_test(X, metric=metric).count == 1


def test_alpha_sets_the_threshold():
    X = make_shape("ring", 40, random_state=0).X
    pvalue = loop_test(X).pvalue
    assert [loop_test(X, alpha=pvalue * factor).count for factor in (1.1, 0.9)] == [1, 0]


@pytest.mark.parametrize(
    "X", [np.full((20, 3), 0.1), np.eye(2), np.arange(50.0)[:, None], np.outer(range(50), [1, 2])]
)
def test_degenerate_tables_have_no_loop(X):
    result = loop_test(X)
    assert (result.count, result.pvalue) == (0, 1)
    assert result.plane.shape == (len(X), 2)


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="NaN in row 1"):
        loop_test([[0, 1], [np.nan, 2], [3, 4]])
    with pytest.raises(ValueError, match="alpha"):
        loop_test(RING.X, alpha=0)
