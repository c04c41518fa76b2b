"""The page in Chromium. Skipped where there is no browser."""

import shutil

import numpy as np
import pandas as pd
import pytest

from skmanifoldcheck import ManifoldCheck
from skmanifoldcheck.datasets import make_shape

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on PATH")
playwright = pytest.importorskip("playwright.sync_api")

MARKUP = "<b id=planted>$x$</b>"
# Where the browser itself has put a row's dot, in each map with one group of dots.
DOTS = """row => [...document.querySelectorAll("[data-places]")].map(plot => {
    const box = plot.querySelectorAll("use")[row].getBoundingClientRect();
    return [box.x + box.width / 2, box.y + box.height / 2];
})"""
MARKS = """() => [...document.querySelectorAll(".mark:not([hidden])")].map(mark => {
    const box = mark.getBoundingClientRect();
    return [box.x + box.width / 2, box.y + box.height / 2];
})"""


@pytest.fixture(scope="module")
def report():
    X = pd.DataFrame(make_shape("ring", 60, random_state=0).X)
    X = X.add_prefix(MARKUP).rename(lambda row: f"{MARKUP} {row}")
    return ManifoldCheck().fit(X).report_


@pytest.fixture(scope="module")
def html(report):
    return report.to_html()


@pytest.fixture(scope="module")
def browser():
    # Chromium looks up its makers' hosts when it starts, unless no name resolves.
    offline = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=offline)


@pytest.fixture
def visit(browser, tmp_path):
    """Open a page, and afterwards require that it logged nothing and fetched nothing."""
    path = tmp_path / "report.html"
    messages, requests = [], []

    def visit(html, width=1100):
        path.write_text(html, encoding="utf-8")
        page = browser.new_page(viewport={"width": width, "height": 900}, has_touch=True)
        page.on("console", lambda message: messages.append(message.text))
        page.on("pageerror", lambda event: messages.append(event))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        return page

    yield visit
    assert messages == []
    assert requests == [path.as_uri()]


def test_pointing_names_a_row_and_marks_it_in_every_map(html, visit):
    page = visit(html)
    tip = page.locator(".tip:visible")
    for row, plot in ((7, 0), (41, 1)):
        dots = page.evaluate(DOTS, row)
        page.mouse.move(*dots[plot])
        assert tip.inner_text() == f"Row {MARKUP} {row}"
        assert len(dots) >= 4
        np.testing.assert_allclose(page.evaluate(MARKS), dots, atol=1)
    page.mouse.move(0, 0)
    assert tip.count() == 0 and page.evaluate(MARKS) == []


def test_on_a_phone_a_tap_keeps_the_mark_and_nothing_runs_off_the_side(html, visit):
    page = visit(html, width=360)
    page.touchscreen.tap(*page.evaluate(DOTS, 7)[0])
    playwright.expect(page.locator(".tip:visible")).to_have_text(f"Row {MARKUP} 7")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_markup_in_a_column_name_shows_as_text(html, visit):
    page = visit(html)
    assert f"{MARKUP}0" in page.locator(".record").inner_text()
    assert page.locator("svg text", has_text=f"{MARKUP}0").count() == 1
    assert page.locator("#planted").count() == 0


def test_two_reports_share_a_notebook_without_touching_it_or_each_other(report, visit):
    page = visit(f"<meta charset=utf-8><link rel=icon href=data:,>{2 * report._repr_html_()}")
    first, second = page.frames[1:]
    x, y = first.evaluate(DOTS, 7)[0]
    corner = page.locator("iframe").first.bounding_box()
    page.mouse.move(corner["x"] + x, corner["y"] + y)
    playwright.expect(first.locator(".tip:visible")).to_have_text(f"Row {MARKUP} 7")
    assert second.evaluate(MARKS) == []
    assert page.evaluate("document.styleSheets.length") == 0
