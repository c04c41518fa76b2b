"""The report as one offline page, and as a frame in a notebook."""

from functools import cache
from itertools import count

from jinja2 import Environment, PackageLoader, StrictUndefined

from skmanifoldcheck.plotting._display import shorten
from skmanifoldcheck.plotting._svg import to_svg
from skmanifoldcheck.report._pictures import Pictures
from skmanifoldcheck.report._summary import Summary


def render_html(report: Summary) -> str:
    """A whole document that fetches nothing."""
    numbers = count()
    return (
        _templates()
        .get_template("page.html")
        .render(
            report=report,
            pictures=Pictures(report),
            draw=lambda display: to_svg(display, f"figure {next(numbers)}"),
            row_texts=_row_texts(report),
        )
    )


def render_notebook(report: Summary) -> str:
    """The page in a frame of its own, so that no style, script or id reaches the notebook."""
    return _templates().get_template("notebook.html").render(page=render_html(report))


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("skmanifoldcheck.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"number": format, "shorten": shorten}
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return templates


def _row_texts(report: Summary) -> list[str]:
    """What pointing at each shown row says."""
    shown, clusters = report.shown, report.check.clusters
    parts = [[f"Row {name}" for name in report.row_names[shown]]]
    if report.labels is not None:
        style = "" if report.labels.dtype.kind == "U" else ".4g"
        parts.append([format(label, style) for label in report.labels[shown]])
    if clusters.count > 1:
        parts.append([f"cluster {label}" for label in clusters.labels[shown]])
    return [" · ".join(shorten(part, 48) for part in row) for row in zip(*parts, strict=True)]
