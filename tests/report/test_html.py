"""What the page holds. What it does is in test_browser.py."""

import gzip
import json
import re
import subprocess
import sys
from base64 import b64decode
from dataclasses import replace
from functools import cached_property
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import procrustes
from scipy.spatial.distance import cdist, pdist

from skmanifoldcheck import ManifoldCheck
from skmanifoldcheck.datasets import make_shape
from skmanifoldcheck.metrics import neighbor_recall
from skmanifoldcheck.report import Source
from skmanifoldcheck.report.page import _document

MARKUP = '<img src=x onerror="alert(1)"></script>$a$'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.html, self.elements, self.text = html, [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += "" if self.lasttag in ("script", "style") else data

    def values(self, name):
        return [attributes[name] for _, attributes in self.elements if name in attributes]

    @cached_property
    def data(self):
        return json.loads(gzip.decompress(b64decode(re.search('id="data">(.*?)<', self.html)[1])))

    @property
    def row_names(self):
        return self.data["columns"][dict(self.data["table"])["row"]]

    def maps(self, finding=None):
        """The dots of each map of the page, or of one finding, in the units of its SVG."""
        html = (
            self.html.partition(f'id="{finding}"')[2].partition("</section>")[0]
            if finding
            else self.html
        )
        data = self.data
        drawn = (data["maps"][int(number)] for number in re.findall(r'data-map="(\d+)"', html))
        return [dots_of(each, data) for each in drawn]


def dots_of(drawn, data):
    axes = zip(drawn["axes"], drawn["spans"], strict=True)
    return np.column_stack([np.interp(data["columns"][k], span[:2], span[2:]) for k, span in axes])


def page_of(X, y=None, **options):
    return Page(ManifoldCheck(standardize=False).fit(X, y, **options).report_.to_html())


def blobs(sizes, n_features, seed=0):
    rng = np.random.default_rng(seed)
    labels = np.repeat(np.arange(len(sizes)), sizes)
    centers = 12 * rng.normal(size=(len(sizes), n_features))
    return centers[labels] + rng.normal(size=(len(labels), n_features)), labels


@pytest.fixture(scope="module")
def report():
    shape = make_shape("hidden_clusters", 150, random_state=0)
    X = pd.DataFrame(shape.X).add_prefix(MARKUP).rename(lambda row: f"{MARKUP}{row}")
    report = ManifoldCheck(False).fit(X, np.where(shape.labels, MARKUP, "_plain")).report_
    source = Source(MARKUP, 2, {MARKUP: "text"}, MARKUP, (MARKUP,), ("N2A2", MARKUP))
    return report.with_source(replace(source, row_noun=MARKUP))


@pytest.fixture(scope="module")
def page(report):
    return Page(report.to_html())


def test_the_answer_comes_first_and_the_record_last(report, page):
    parts = [
        report.headline,
        report.advice,
        *report.steps,
        "The map that was judged",
        "A better map",
    ]
    parts += report.check.readings.sentence.tolist()
    parts += [text for f in report.findings for text in (f.sentence, f.evidence)]
    parts += [*report.best.recipe, "Gavish-Donoho", "150 used, 2 left out", "N2A2", "Seed"]
    rest = page.text
    for part in parts:
        _, found, rest = rest.partition(part)
        assert found, part
    assert "hypothesis" not in page.text


def test_the_view_of_hidden_clusters_parts_them(report):
    dots, labels = report.views["hidden_clusters"].coordinates, report.check.clusters.labels
    assert np.array_equal(labels[cdist(dots, dots).argsort(axis=1)[:, 1]], labels)


def test_markup_in_names_stays_text(page):
    tags = [tag for tag, _ in page.elements]
    assert "img" not in tags and tags.count("script") == 2
    assert f"{MARKUP}0, {MARKUP}1" in page.text
    assert page.row_names[3] == f"{MARKUP}3"


def test_every_reference_is_to_one_element_of_the_page(page):
    ids = page.values("id")
    assert len(ids) == len(set(ids))
    assert set(page.values("href")) <= {"data:,", *(f"#{name}" for name in ids)}
    assert page.values("src") == [] and "url(" not in page.html


def test_the_notebook_view_is_the_same_page_in_a_frame(report, page):
    ((tag, attributes),) = Page(report._repr_html_()).elements
    assert (tag, attributes["srcdoc"]) == ("iframe", page.html)


def test_a_page_is_made_without_matplotlib():
    code = """import sys, numpy, skmanifoldcheck as smc
smc.ManifoldCheck().fit(numpy.random.default_rng(0).random((30, 3))).report_.to_html()
sys.exit("matplotlib" in sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_cluster_wears_the_colour_of_its_own_label_and_of_no_other():
    X, groups = blobs([70, 60, 50, 40], 3)
    labels = np.choose(groups, ["2", "0", "0", np.resize(["1", "3", "4"], len(X))])
    colorings = page_of(X, labels).data["colorings"]
    label, cluster = colorings["label"], colorings["cluster"]
    assert cluster["styles"][:2] == [label["styles"][label["groups"].index(name)] for name in "20"]
    assert not {color for color, _ in cluster["styles"][2:]} & {
        color for color, _ in label["styles"]
    }
    assert "2" in cluster["groups"][0]


def test_unlabelled_rows_come_last_and_pieces_are_named_by_their_labels():
    X, groups = blobs([60, 50, 40], 2)
    colorings = page_of(X, np.choose(groups, ["b", None, "a"])).data["colorings"]
    assert colorings["label"]["groups"] == ["a", "b", "(no label)"]
    assert colorings["piece"]["groups"] == ["piece 0 (mostly b)", "piece 1", "piece 2 (mostly a)"]


def test_lost_neighbours_are_counted_by_their_rank_in_the_data():
    X = np.random.default_rng(0).normal(size=(200, 6))
    kept = neighbor_recall(X, X[:, :2], n_neighbors=10)
    assert f"{kept:.0%} of a row's 10 nearest" in page_of(X, embedding=X[:, :2]).text


def test_groups_that_no_two_components_part_are_parted_in_their_view():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 8)) * np.linspace(3, 1, 8)
    labels = (X[:, 2:] / X[:, 2:].std(axis=0)).sum(axis=1) > 0
    view = ManifoldCheck(False).fit(X, labels).report_.views["groups_elsewhere"]
    assert np.mean(labels[cdist(*[view.coordinates] * 2).argsort(axis=1)[:, 1]] == labels) > 0.9


def test_many_groups_are_parted_and_all_named_and_no_map_is_drawn_twice():
    X, groups = blobs([25] * 24, 8)
    page = page_of(X)
    cluster = page.data["colorings"]["cluster"]
    assert len(cluster["groups"]) == len(set(map(tuple, cluster["styles"]))) == 24
    curves = page.html.partition("<b>Andrews curves")[2].partition("</figure>")[0]
    assert re.findall(r"<span>(cluster \d+)<", curves) == cluster["groups"]
    maps = page.maps()
    nearest = [cdist(dots, dots).argsort(axis=1)[:, 1] for dots in maps[:2]]
    assert max(np.mean(groups[rows] == groups) for rows in nearest) > 0.99
    assert all(procrustes(a, b)[2] > 0.01 for k, a in enumerate(maps) for b in maps[:k])


def test_of_two_loops_the_hidden_one_is_drawn():
    rng = np.random.default_rng(0)
    large, small = np.exp(2j * np.pi * rng.random((2, 1000)))
    X = np.column_stack([3 * large.real, 3 * large.imag, small.real, small.imag])
    page = page_of(X + 0.03 * rng.normal(size=X.shape))
    (hidden,) = page.maps("hidden_loop")
    assert procrustes(hidden, X[:, 2:])[2] < 0.1
    assert page.maps("loops") == []


@pytest.mark.parametrize("bend", [0, 1.3])
def test_a_void_is_a_ring_in_its_slice_however_its_shell_bends(bend):
    X, rng = make_shape("sphere", 900, noise=0, random_state=0).X, np.random.default_rng(1)
    page = page_of(
        np.sin(bend * X @ rng.normal(size=(3, 30)) + rng.uniform(0, 6, 30)) if bend else X
    )
    (drawn,) = (each for each in page.data["maps"] if -1 in each["emphasis"])
    dots = dots_of(drawn, page.data)[np.array(drawn["emphasis"]) >= 0]
    turns = (dots - (dots.min(axis=0) + dots.max(axis=0)) / 2) @ [1, 1j]
    assert abs(turns).min() > 0.5 * abs(turns).max()
    assert np.diff(np.sort(np.angle(turns))).max() < 0.4
    figure = page.html.partition("<b>A slice")[2].partition("</figure>")[0]
    path = re.search(r' d="M([^"]*)" class="lines"', figure)[1]
    outline = np.array(re.split("[ ,]", path), dtype=float).reshape(-1, 2)
    center, radius = outline.mean(axis=0), np.ptp(outline[:, 0]) / 2
    assert radius < cdist([center], dots).min() < 1.5 * radius


def test_a_map_in_three_dimensions_is_also_drawn_from_the_side():
    X, _ = blobs([40, 40], 3)
    X[:, 2] *= 2
    maps = page_of(X, embedding={"mine": X, "other": X[::-1, :2]}).maps()
    drawn = [np.abs(np.corrcoef(dots[:, 1], X.T)[0, 1:]) for dots in maps]
    assert drawn[0][1] > 0.9999 and max(each[2] for each in drawn) > 0.9999


@pytest.fixture(scope="module")
def long_report():
    X, _ = blobs([5_000, 25], 3)
    X[:3] += [[300, 0, 0], [0, 300, 0], [200, 220, 0]]
    names = [row.tobytes().hex() for row in np.random.default_rng(0).random((len(X), 8))]
    return ManifoldCheck(False).fit(pd.DataFrame(X, index=names)).report_


def test_the_judged_map_has_every_row_and_far_ones_stand_out(long_report):
    judged = Page(long_report.to_html()).data["maps"][0]
    assert len(judged["emphasis"]) == long_report.n_samples
    assert np.flatnonzero(judged["emphasis"]).tolist() == [0, 1, 2]


@pytest.mark.parametrize(("limit", "value"), [("MAX_ROWS", 3_000), ("MAX_BYTES", 1_000_000)])
def test_past_a_limit_a_named_sample_keeps_extremes_and_rare_clusters(
    long_report, monkeypatch, limit, value
):
    monkeypatch.setattr(_document, limit, value)
    page = Page(long_report.to_html())
    names = page.row_names
    rows = pd.Index(long_report.row_names).get_indexer(names)
    assert len(page.html) < _document.MAX_BYTES and len(rows) <= _document.MAX_ROWS
    assert f"A sample of {len(rows):,} of the 5,025 rows" in page.text
    assert {0, 1, 2} <= set(rows) and np.sum(rows >= 5_000) >= 20
    row, *neighbors = rows[page.data["neighbors"][-1]]
    assert neighbors == cdist(long_report.X[[row]], long_report.X)[0].argsort()[1:11].tolist()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "X",
    [
        np.random.default_rng(0).normal(size=(4, 2)),
        np.random.default_rng(0).normal(size=(12, 300)),
        np.outer(np.arange(30), [1, 2]),
        np.random.default_rng(0).normal(size=(40, 3)) * 1e150,
        np.random.default_rng(0).normal(size=(40, 3)) * 1e-150,
        np.repeat(np.eye(5), 8, axis=0),
    ],
    ids=["four rows", "wide", "a line", "huge units", "tiny units", "copies"],
)
def test_odd_tables_give_a_page_with_no_missing_number(X):
    page = page_of(X)
    assert not re.search(r"\b(nan|None\b(?! of))", page.text + "".join(page.values("d")))
    assert all(pdist(dots).max() > 200 for dots in page.maps())
