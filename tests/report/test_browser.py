"""The page in Chromium, Firefox and WebKit. Each needs itself and its driver on PATH."""

import base64
import csv
import io
import os
import shutil
import subprocess
from contextlib import ExitStack
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from skmanifoldcheck import ManifoldCheck

pytest.importorskip("selenium")
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.support.ui import Select, WebDriverWait

MARKUP = "<b id=planted>$x$</b>"
GROUPS = np.repeat([MARKUP, "=1+1", 'é, "b"'], [50, 40, 30])
CENTERS = np.repeat([[0, 0, 0], [14, 0, 0], [0, 14, 0]], [50, 40, 30], axis=0)
X = CENTERS + np.random.default_rng(0).normal(size=(120, 3)) * [1, 1, 0.5]
X[7, :2] = -4.5, 0  # stands alone, so that it can be pointed at
NAMES = [f"@cell {row}" for row in range(120)]
JUDGED = "figure[data-map='0']"


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"No {names[0]}")


def chromium(downloads, _):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium", "chromium-browser")
    # Browsers look up their makers' hosts when they start, unless no name resolves.
    for flag in ("--headless", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"):
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    allowed = {"profile.default_content_setting_values.automatic_downloads": 1}
    options.add_experimental_option("prefs", allowed | {"download.default_directory": downloads})
    return webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver")))


def firefox(downloads, _):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("--headless")
    options.set_preference("network.dns.disabled", True)
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", downloads)
    options.set_preference("browser.download.alwaysOpenPanel", False)
    options.set_preference("browser.download.viewableInternally.enabledTypes", "")
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


def webkit(_, stack):
    path, command = program("WebKitWebDriver"), [program("Xvfb"), "-displayfd", "1"]
    screen = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
    stack.callback(screen.terminate)
    environment = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}"}
    return webdriver.WebKitGTK(service=webdriver.WebKitGTKService(path, env=environment))


class Page:
    """The report in a browser. Rows are located by the axes' ticks, as a reader would."""

    def __init__(self, driver, folder):
        self.driver, self.folder = driver, folder
        self.run = driver.execute_script

    def open(self, html):
        path = self.folder / "report.html"
        path.write_text(html, encoding="utf-8")
        self.driver.get(path.as_uri())
        return self

    def ready(self):
        self.wait(lambda: self.all("body.live"))
        self.run("""window.problems = [];
            for (const kind of ["error", "unhandledrejection", "securitypolicyviolation"])
                addEventListener(kind, event => problems.push(event.message ?? kind));""")
        return self

    def wait(self, condition):
        return WebDriverWait(self.driver, 60, 0.05).until(lambda _: condition())

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def one(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        return self.run(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector
        )

    def places(self, points):
        """Where points of the judged map lie, in the units of its SVG."""
        ticks = self.run(f"""const ticks = document.querySelectorAll("{JUDGED} .ticks text");
            return [...ticks].map(t => [
            t.getAttribute("text-anchor"), t.textContent, +t.getAttribute("x"), +t.getAttribute("y")
            ])""")
        places = []
        for axis, anchor in enumerate(("middle", "end")):
            own = [tick for tick in ticks if tick[0] == anchor]
            values = [float(tick[1].replace("\N{MINUS SIGN}", "-")) for tick in own]
            line = np.polyfit(values, [tick[2 + axis] for tick in own], 1)
            places.append(np.polyval(line, np.asarray(points)[..., axis]))
        return np.stack(places, axis=-1)

    def trace(self, points, kind="mouse"):
        """Press at the first of some points of the judged map, and let go at the last."""
        *corner, scale = self.run(f"""const svg = document.querySelector("{JUDGED} .plot > svg");
            svg.scrollIntoView({{block: "center"}});
            const box = svg.getBoundingClientRect();
            return [box.x, box.y, box.width / svg.viewBox.baseVal.width]""")
        first, *others = np.rint(corner + scale * self.places(points)).astype(int).tolist()
        actions = ActionBuilder(self.driver, mouse=PointerInput(kind, kind), duration=0)
        actions.pointer_action.move_to_location(*first).pointer_down()
        for place in others:
            actions.pointer_action.move_to_location(*place)
        actions.pointer_action.pointer_up()
        actions.perform()

    def color_at(self, point):
        rgb = self.run(
            f"""const canvas = document.querySelector("{JUDGED} canvas");
            const scale = canvas.width / canvas.nextSibling.viewBox.baseVal.width;
            const [x, y] = arguments[0].map(unit => unit * scale);
            return [...canvas.getContext("2d").getImageData(x, y, 1, 1).data].slice(0, 3)""",
            self.places(point).tolist(),
        )
        return np.divide(rgb, 255)

    def legend_colors(self):
        paths = self.all(f"{JUDGED} .coloring path")
        return np.array([to_rgb(path.get_dom_attribute("fill")) for path in paths])

    def dots(self):
        return self.run("return [...document.querySelectorAll('canvas')].map(c => c.toDataURL())")

    def download(self, selector):
        """The bytes that a button saves."""
        if self.driver.name.lower() not in ("chrome", "firefox"):
            return self._handed_over(selector)
        self.one(selector).send_keys(Keys.ENTER)
        saved = (self.folder / "downloads").iterdir
        self.wait(
            lambda: (
                [f.suffix in (".csv", ".png", ".svg") and f.stat().st_size > 0 for f in saved()]
                == [True]
            )
        )
        (path,) = saved()
        content = path.read_bytes()
        path.unlink()
        return content

    def _handed_over(self, selector):
        """WebKit's test browser saves nothing, so take the file as the page hands it over."""
        self.run("""window.file = null;
            const blobs = {}, create = URL.createObjectURL;
            URL.createObjectURL = b => { const url = create(b); blobs[url] = b; return url; };
            HTMLAnchorElement.prototype.click = function () {
                const reader = new FileReader();
                reader.onload = () => file = reader.result;
                reader.readAsDataURL(blobs[this.href]);
            };""")
        self.one(selector).send_keys(Keys.ENTER)
        return base64.b64decode(self.wait(lambda: self.run("return file")).partition(",")[2])

    def rows_in(self, selector):
        return list(csv.DictReader(io.StringIO(self.download(selector).decode("utf-8-sig"))))

    def selected(self):
        return [
            NAMES.index(row["row"].removeprefix("'")) for row in self.rows_in("#save-selection")
        ]


@pytest.fixture(scope="module")
def report():
    table = pd.DataFrame(X, index=NAMES).add_prefix(MARKUP)
    return ManifoldCheck(standardize=False).fit(table, GROUPS, embedding=X[:, :2]).report_


@pytest.fixture(scope="module")
def html(report):
    return report.to_html()


@pytest.fixture(scope="module", params=[chromium, firefox, webkit])
def browser(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    (folder / "downloads").mkdir()
    with ExitStack() as stack:
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        patch.setenv("SE_OFFLINE", "true")  # Selenium downloads nothing, and reports nothing
        patch.setenv("SE_AVOID_STATS", "true")
        driver = stack.enter_context(request.param(str(folder / "downloads"), stack))
        driver.set_window_size(1250, 950)
        yield Page(driver, folder)


@pytest.fixture
def page(browser, html):
    yield browser.open(html).ready()
    assert browser.run("return problems") == []


def test_a_dot_wears_its_legends_colour_in_every_colouring(page, report):
    def entry_of(row):
        seen = 1 - (1 - page.color_at(X[row])) / 0.85  # dots let a little white through
        gaps = np.abs(page.legend_colors() - seen).max(axis=1)
        assert gaps.min() < 0.02
        return gaps.argmin()

    assert page.texts(f"{JUDGED} [data-group] span")[entry_of(7)] == MARKUP
    before = page.dots()
    menu = Select(page.one("#coloring"))
    menu.select_by_visible_text(f"{MARKUP}0")
    assert entry_of(7) == 0  # the lowest in that column
    assert len(before) > 1 and all(a != b for a, b in zip(before, page.dots(), strict=True))
    menu.select_by_visible_text("distortion of the judged map")
    assert entry_of(7) == min(31, int(64 * (report.check.row_trustworthiness[7] - 0.5)))
    menu.select_by_visible_text("cluster")
    assert entry_of(7) == report.check.clusters.labels[7]


def test_a_click_names_a_row_and_shows_its_true_neighbours_in_every_map(page):
    page.trace(X[[7]])
    assert "@cell 7 " in page.one("#chosen output").text
    nearest = cdist(X[[7]], X)[0].argsort()[1:11]
    assert page.texts("#neighbors button") == [NAMES[row] for row in nearest]
    rings = [
        [float(ring.get_dom_attribute(c)) for c in ("cx", "cy")]
        for ring in page.all(f"{JUDGED} .neighbor")
    ]
    assert_allclose(rings, page.places(X[nearest]), atol=0.2)
    assert len(page.all(".neighbor")) == 10 * len(page.all("[data-map]"))
    page.one("#neighbors button").send_keys(Keys.ENTER)
    assert f"{NAMES[nearest[0]]} " in page.one("#chosen output").text


def test_search_finds_a_whole_name_or_all_that_hold_a_part(page):
    box = page.one("#find")
    box.send_keys("@CELL 11", Keys.ENTER)
    assert "@cell 11 " in page.one("#chosen output").text
    ring = page.one(f"{JUDGED} .chosen")
    assert_allclose(
        [float(ring.get_dom_attribute(c)) for c in ("cx", "cy")], page.places(X[11]), atol=0.2
    )
    box.clear()
    box.send_keys("l 11", Keys.ENTER)
    assert page.selected() == [11, *range(110, 120)]
    box.send_keys("x")
    assert page.one("#matches").text == "No row on this page has that name."
    box.clear()
    box.send_keys("l 42", Keys.TAB)
    ActionChains(page.driver).send_keys(Keys.ENTER).perform()
    assert "@cell 42 " in page.one("#chosen output").text


def test_a_drawn_region_is_selected_in_every_map(page):
    before = page.dots()
    page.trace([[7, -3], [12, -4], [18, -3], [18, 5], [7, 5]])
    assert page.selected() == list(range(50, 90))
    assert all(a != b for a, b in zip(before, page.dots(), strict=True))
    assert page.color_at(X[7]).min() > 0.8
    page.one("#zoom").send_keys(Keys.ENTER)
    assert page.color_at(X[7]).min() == 1  # no longer in view
    page.one("#unselect").send_keys(Keys.ENTER)
    assert page.dots() == before


def test_a_button_zooms_past_a_row_that_drives_the_plot(browser):
    far = X.copy()
    far[3, 2] = 500
    page = browser.open(ManifoldCheck(False).fit(pd.DataFrame(far, NAMES)).report_.to_html())
    page.ready().one("[data-zoom-past]").send_keys(Keys.ENTER)
    assert page.selected() == [row for row in range(len(X)) if row != 3]
    assert page.one("#zoom").get_attribute("aria-pressed") == "true"


def test_a_button_zooms_past_a_far_row_that_drives_nothing(browser, page):
    assert not page.all("[data-zoom-past]")
    long = np.random.default_rng(0).uniform(size=(5000, 2))
    long[3, 0] = 10
    page = browser.open(ManifoldCheck(False).fit(long).report_.to_html())
    assert not page.ready().all("#driving_rows")
    page.one(f"{JUDGED} [data-zoom-past]").send_keys(Keys.ENTER)
    assert page.one("#selection output").text == "The other rows: 4,999 rows selected"


def test_a_cluster_is_selected_from_the_menu_or_the_legend(page, report):
    Select(page.one("#group")).select_by_value("cluster 2")
    assert page.selected() == np.flatnonzero(report.check.clusters.labels == 2).tolist()
    next(key for key in page.all(f"{JUDGED} [data-group]") if key.text == "=1+1").click()
    assert page.selected() == list(range(50, 90))


def test_the_keyboard_chooses_a_row_and_selects_a_box(page):
    plot = page.one(f"{JUDGED} .plot")
    plot.send_keys(*[Keys.LEFT] * 25, *[Keys.DOWN] * 25, *[Keys.UP] * 6, Keys.ENTER)
    assert "@cell 7 " in page.one(f"{JUDGED} .tip").text
    assert "@cell 7 " in page.one("#chosen output").text
    plot.send_keys(*[Keys.UP] * 30)
    box = ActionChains(page.driver).key_down(Keys.SHIFT)
    box.send_keys(*[Keys.RIGHT] * 40, *[Keys.DOWN] * 16).key_up(Keys.SHIFT).perform()
    assert page.selected() == list(range(90, 120))
    plot.send_keys(Keys.ESCAPE)
    assert not page.one("#selection").is_displayed() and not page.one("#chosen").is_displayed()


def test_the_row_table_downloads_whole_and_its_text_stays_text(page, report):
    rows, expected = pd.DataFrame(page.rows_in("#save-table")), report.row_table()
    assert list(rows) == list(expected)
    assert rows.row.tolist() == [f"'{name}" for name in NAMES]
    assert rows.label.unique().tolist() == [MARKUP, "'=1+1", 'é, "b"']
    for name, values in expected.items():
        if values.dtype.kind in "if":
            assert_allclose(pd.to_numeric(rows[name]), values, atol=1e-4)


def test_a_figure_downloads_with_its_title_and_legend(page):
    svg = ElementTree.fromstring(page.download(f"{JUDGED} [data-format=svg]"))
    words = " ".join(svg.itertext())
    assert all(text in words for text in page.texts(f"{JUDGED} :is(figcaption b, .keys span)"))
    image = imread(io.BytesIO(page.download(f"{JUDGED} [data-format=png]")))[..., :3]
    scale = image.shape[1] / float(svg.get("viewBox").split()[2])
    assert image.shape[1] > 2000
    dots = svg.find("{*}image")
    corner = np.array([float(dots.get("x")), float(dots.get("y"))])
    x, y = (scale * (corner + page.places(X[7]))).astype(int)
    assert_allclose(image[y, x], page.color_at(X[7]), atol=0.02)
    title, legend = (
        image[: int(scale * corner[1])],
        image[int(scale * (corner[1] + float(dots.get("height")))) :],
    )
    assert title.min() < 0.2
    assert all(np.abs(legend - color).max(axis=2).min() < 0.01 for color in page.legend_colors())
    chart = ElementTree.fromstring(
        page.download("#clusters figure:not([data-map]) [data-format=svg]")
    )
    assert "The border between clusters" in " ".join(chart.itertext())


def test_markup_in_a_name_shows_as_text(page):
    assert f"{MARKUP}0" in page.one(".record").text
    assert f"{MARKUP}0" in page.texts("svg text")
    assert page.all("#planted") == []


def test_two_reports_share_a_notebook_as_narrow_as_a_phone(browser, report):
    page = browser.open(f"<meta charset=utf-8><div style='width: 360px'>{2 * report._repr_html_()}")
    assert page.run("return document.styleSheets.length") == 0
    page.driver.switch_to.frame(0)
    page.ready().one("#find").send_keys("@cell 7", Keys.ENTER)
    assert page.all(".chosen")
    assert page.run("return document.documentElement.scrollWidth") <= 360
    page.driver.switch_to.default_content()
    page.driver.switch_to.frame(1)
    assert page.ready().all(".chosen") == []
    page.driver.switch_to.default_content()


def test_a_finger_chooses_a_row_and_draws_a_region(page):
    if page.driver.name.lower() not in ("chrome", "firefox"):
        pytest.skip("WebKitGTK's driver has no touch")
    page.trace(X[[7]], "touch")
    assert "@cell 7 " in page.wait(lambda: page.one("#chosen output").text)
    page.run(
        "document.getElementById('outlining').click()"
    )  # hidden where there is no touch screen
    page.trace([[7, -3], [12, -4], [18, -3], [18, 5], [7, 5]], "touch")
    page.wait(page.one("#selection").is_displayed)
    assert page.selected() == list(range(50, 90))
