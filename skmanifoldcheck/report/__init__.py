"""The whole check of a table, and its report as text, JSON and a page."""

from skmanifoldcheck.report._estimator import ManifoldCheck
from skmanifoldcheck.report._files import write_rows
from skmanifoldcheck.report._paper import PaperAnalysis
from skmanifoldcheck.report._report import Report
from skmanifoldcheck.report._views import View
from skmanifoldcheck.tables import Source

__all__ = [
    "ManifoldCheck",
    "PaperAnalysis",
    "Report",
    "Source",
    "View",
    "write_rows",
]
