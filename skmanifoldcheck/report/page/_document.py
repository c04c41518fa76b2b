"""Filling the page's templates, within its limit of size."""

from functools import cache, partial

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from skmanifoldcheck._rows import sample_rows
from skmanifoldcheck._validation import Indices
from skmanifoldcheck._words import listed
from skmanifoldcheck.inference.diagnostics import READINGS
from skmanifoldcheck.plotting.charts import number_text, reading_order, shorten, shorten_all
from skmanifoldcheck.report._summary import Summary
from skmanifoldcheck.report.page._colorings import LONG_TABLE
from skmanifoldcheck.report.page._payload import Payload
from skmanifoldcheck.report.page._pictures import Pictures

MAX_ROWS = 100_000
MAX_BYTES = 5_000_000
_N_NEIGHBORS = 10


def render_html(summary: Summary) -> str:
    """A whole document that fetches nothing. If it is too large, it is made with fewer rows."""
    n_rows = summary.n_samples
    asked = summary.shown if n_rows > LONG_TABLE else np.arange(n_rows)
    neighbors = np.column_stack([asked, summary.neighbors(asked, _N_NEIGHBORS)])
    limit = min(n_rows, MAX_ROWS)
    while True:
        rows = _rows_on_page(summary, neighbors, limit)
        payload = Payload(summary, rows, neighbors, cut_text=limit == 0)
        page = _render("page.html", report=summary, payload=payload, pictures=Pictures(payload))
        if (size := len(page.encode())) < MAX_BYTES or limit == 0:
            return page
        limit = int(0.8 * limit * MAX_BYTES / size) // 1000 * 1000


def render_notebook(summary: Summary) -> str:
    """The page in a frame of its own, so that no style, script or id reaches the notebook."""
    return _render("notebook.html", page=render_html(summary))


def _rows_on_page(summary: Summary, neighbors: Indices, limit: int) -> Indices:
    """The shown rows, which hold the extremes and rare clusters; their neighbours; then any."""
    around = neighbors[np.isin(neighbors[:, 0], summary.shown)]
    kept = np.unique(around) if around.size <= limit else summary.shown
    others = np.setdiff1d(np.arange(summary.n_samples), kept, assume_unique=True)
    return np.union1d(kept, others[sample_rows(len(others), max(limit - len(kept), 0))])


def _render(template: str, **values: object) -> str:
    return _templates().get_template(template).render(values)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("skmanifoldcheck.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals["readings"] = READINGS
    templates.filters |= {
        "listed": listed,
        "number": format,
        "rounded": partial(number_text, digits=3),
        "score": _score,
        "shorten": shorten,
        "in_reading_order": partial(sorted, key=reading_order),
        "shorten_all": shorten_all,
        "capital": lambda text: text[:1].upper() + text[1:],
    }
    return templates


def _score(value: object) -> str:
    """A table's cell: a float to two places, a dash for none, and the rest as it is."""
    if isinstance(value, float | np.floating):
        return f"{value:z.2f}" if np.isfinite(value) else "\N{EN DASH}"
    return "\N{EN DASH}" if value is None else str(value)
