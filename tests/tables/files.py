"""Makers of files and tables for the tests."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import openpyxl
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist


def book_of(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def workbook(**sheets):
    return book_of(**sheets).save


def zipped(files):
    stream = BytesIO()
    with ZipFile(stream, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def cell_counts(n_cells, n_genes, seed=0):
    """Four types of cell, each with marker genes, at depths that vary tenfold."""
    rng = np.random.default_rng(seed)
    types = np.arange(n_cells) % 4
    rates = rng.lognormal(-1, 1.2, n_genes) * np.where(rng.random((4, n_genes)) < 0.1, 6, 1)
    return rng.poisson(rates[types] * rng.lognormal(0, 0.6, (n_cells, 1))), types


def assert_same_shape(X, Y, tolerance=1e-6):
    """The same distances, but for their unit."""
    first, second = pdist(X), pdist(Y)
    assert_allclose(first / first.mean(), second / second.mean(), atol=tolerance)
