import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

from skmanifoldcheck import ManifoldCheck
from skmanifoldcheck.datasets import make_shape
from skmanifoldcheck.inference import Finding
from skmanifoldcheck.report import Source
from skmanifoldcheck.report._views import views_of

MARKUP = '<img src=x onerror="alert(1)"></script>$a$'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def values(self, name):
        return [attributes[name] for _, attributes in self.elements if name in attributes]


@pytest.fixture(scope="module")
def report():
    shape = make_shape("hidden_clusters", 150, random_state=0)
    X = pd.DataFrame(shape.X).add_prefix(MARKUP).rename(lambda row: f"{MARKUP}{row}")
    report = ManifoldCheck(False).fit(X, np.where(shape.labels, MARKUP, "_plain")).report_
    return report.with_source(Source(MARKUP, 3, {MARKUP: "text"}, MARKUP, (MARKUP,)))


@pytest.fixture(scope="module")
def html(report):
    return report.to_html()


def test_the_verdict_comes_first_and_the_record_last(report, html):
    parts = [report.headline, "The PCA plot", next(iter(report.views.values())).caption]
    parts += [text for f in report.findings for text in (f.sentence, f.evidence, f.advice)]
    parts += ["Gavish-Donoho", "150 used, 3 left out", "Seed", f"numpy {np.__version__}"]
    rest = Page(html[html.index("<body>") :]).text
    for part in parts:
        _, found, rest = rest.partition(part)
        assert found, part


def test_markup_in_names_stays_text(html):
    page = Page(html)
    tags = [tag for tag, _ in page.elements]
    assert "img" not in tags and tags.count("script") == 2
    assert f"{MARKUP}0, {MARKUP}1" in page.text


def test_every_reference_is_to_one_element_of_the_page(html):
    page = Page(html)
    links = page.values("xlink:href") + re.findall(r"url\((.*?)\)", html)
    targets = [link for link in links if not link.startswith("data:")]
    ids = page.values("id")
    assert len(ids) == len(set(ids))
    assert targets and set(targets) <= {f"#{name}" for name in ids}
    assert page.values("src") == [] and page.values("href") == ["data:,"]


def test_the_notebook_view_is_the_same_page_in_a_frame(report, html):
    ((tag, attributes),) = Page(report._repr_html_()).elements
    assert (tag, attributes["srcdoc"]) == ("iframe", html)


def test_every_finding_has_a_picture_and_the_largest_page_is_under_5_mb():
    X = make_shape("hidden_ring", 2500, random_state=0).X
    names = np.array([f"{'歯' * 200}{row}" for row in range(len(X))])
    report = ManifoldCheck(False).fit(pd.DataFrame(X, index=names), names[np.arange(2500) % 40])
    report = report.report_
    kinds = """hidden_clusters hidden_loop hidden_void invented_loop fold lost_neighbors
        driving_rows groups_elsewhere clusters one_piece loops voids no_holes ring_of_directions
        dimension time_series""".split()  # noqa: SIM905
    findings = tuple(Finding(kind, kind, "", "", (report.shown[0],)) for kind in kinds)
    shown = report.shown
    views = views_of(
        findings, report.check, report.paper, report.scores[shown], shown, report.labels[shown]
    )
    html = replace(report, findings=findings, views=views).to_html()
    assert Page(html).values("class").count("finding pair") == len(kinds)
    assert len(html.encode()) < 5_000_000


def test_false_neighbours_are_shown_row_by_row_and_pair_by_pair():
    html = ManifoldCheck().fit(make_shape("round_gaussian", 80, random_state=0).X).report_.to_html()
    assert "Trustworthiness of the row" in html and "Distance in the map" in html


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "X",
    [
        np.random.default_rng(0).normal(size=(4, 2)),
        np.random.default_rng(0).normal(size=(12, 300)),
        np.outer(np.arange(30), [1, 2]),
        np.random.default_rng(0).normal(size=(40, 3)) * 1e150,
    ],
    ids=["four rows", "wide", "a line", "huge units"],
)
def test_odd_tables_give_a_page_with_no_missing_number(X):
    html = ManifoldCheck(False).fit(X).report_.to_html()
    assert not re.search(r"\b(nan|None)\b", html)
