"""A summary that can print, save and show itself."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from os import PathLike

from skmanifoldcheck.report._files import write_whole
from skmanifoldcheck.report._json import render_json
from skmanifoldcheck.report._summary import Summary
from skmanifoldcheck.report._text import render_text
from skmanifoldcheck.report._views import View, views_of
from skmanifoldcheck.tables import Source


class Report(Summary):
    """Everything that `ManifoldCheck` found. It prints as text and renders in a notebook.

    It keeps the prepared table, and computes what the verdict does not need, such as ``best`` and
    ``paper``, when that is first read. Rows are 0-based indices among the rows used.

    Attributes
    ----------
    checks : dict of EmbeddingCheck
        The caller's maps by name, or else the plot of the two leading components.
    dimension : float
    dimension_estimator : estimator
        The fitted estimator that gave ``dimension``.
    spectrum : Spectrum
    scores : ndarray of shape (n_samples, n_components)
        Every row on the leading principal components.
    source : Source
    """

    @cached_property
    def views(self) -> Mapping[str, View]:
        """By kind of finding, a picture of the ``shown`` rows in which it can be seen."""
        return views_of(self)

    def with_source(self, source: Source) -> "Report":
        """The same report, saying where its table came from."""
        return replace(self, source=source)

    def to_json(self) -> str:
        """The report as strict JSON: a number that is not finite is ``null``."""
        return render_json(self)

    def to_html(self, path: str | PathLike[str] | None = None) -> str:
        """Return the offline page, and write it whole to ``path`` if one is given."""
        from skmanifoldcheck.report.page import render_html

        page = render_html(self)
        if path is not None:
            write_whole(path, page)
        return page

    def __repr__(self) -> str:
        return render_text(self)

    def _repr_html_(self) -> str:
        from skmanifoldcheck.report.page import render_notebook

        return render_notebook(self)
