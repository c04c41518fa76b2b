"""The report as one offline page, and as a frame in a notebook."""

from skmanifoldcheck.report.page._document import render_html, render_notebook

__all__ = ["render_html", "render_notebook"]
