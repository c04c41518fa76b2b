"""What the page's script knows: the rows, their colours, their neighbours and their places."""

import gzip
import json
import sys
from base64 import b64encode
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.plotting.charts import MARKERS, marker_path, shorten
from skmanifoldcheck.report._summary import Summary
from skmanifoldcheck.report.page._colorings import LONG_TABLE, colorings

_CUT_TEXT = 100
_EXACT_INTEGERS = 2**53


class Payload:
    """It grows while the page is drawn. To the script, a row is a position in ``rows``."""

    def __init__(self, summary: Summary, rows: Indices, neighbors: Indices, cut_text: bool) -> None:
        self._text_width = _CUT_TEXT if cut_text else sys.maxsize
        self.summary = summary
        self.rows = rows
        self.positions = np.full(summary.n_samples, -1)
        self.positions[rows] = np.arange(len(rows))
        self.colorings = colorings(summary)
        self.digits = 4 if len(rows) > LONG_TABLE else 7
        placed = self.positions[neighbors]
        self.neighbors = placed[(placed >= 0).all(axis=1)]
        self._maps: list[dict[str, Any]] = []
        self._row_sets: list[list[int]] = []
        self._columns: list[list[Any]] = []

    def add_map(self, rows: Indices, points: Floats, **fields: Any) -> int:
        """Keep a map of some of the page's rows, and return its number."""
        some = None if len(rows) == len(self.rows) else self.positions[rows]
        axes = [self._add_column(axis) for axis in points.T]
        self._maps.append({"rows": some, "axes": axes, **fields})
        return len(self._maps) - 1

    def add_rows(self, rows: ArrayLike) -> int:
        """Keep rows that a button selects, as the steps between them, and return their number."""
        placed = np.unique(self.positions[np.asarray(rows, dtype=np.intp)])
        self._row_sets.append(np.diff(placed[placed >= 0], prepend=0).tolist())
        return len(self._row_sets) - 1

    def packed(self) -> str:
        """JSON, gzipped, in base 64."""
        source = self.summary.source
        data = {
            "table": [
                [name, self._add_column(values[self.rows], exact=name in ("row", "label"))]
                for name, values in self._table()
            ],
            "rowNoun": shorten(source.row_noun),
            "colorings": {
                key: {
                    "name": each.name,
                    "codes": each.codes[self.rows],
                    "styles": each.styles,
                    "groups": each.groups,
                    "tags": each.tags,
                }
                for key, each in self.colorings.items()
            },
            "neighbors": self.neighbors,
            "maps": self._maps,
            "rowSets": self._row_sets,
            "markers": {marker: marker_path(marker, 10) for marker in MARKERS},
            "columns": self._columns,
        }
        text = json.dumps(data, separators=(",", ":"), default=lambda array: array.tolist())
        return b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()

    def _table(self) -> list[tuple[str, np.ndarray]]:
        lines = self.summary.source.lines
        first = [] if lines is None else [("file_row", lines)]
        return [*first, *self.summary.row_table().items()]

    def _add_column(self, values: np.ndarray, exact: bool = False) -> int:
        """Keep a column once, however many maps and table columns it is, and return its number."""
        cells = _json_values(values if exact else _rounded(values, self.digits), self._text_width)
        for number, known in enumerate(self._columns):
            if known == cells and type(known[0]) is type(cells[0]):  # to Python, False is 0
                return number
        self._columns.append(cells)
        return len(self._columns) - 1


def _json_values(values: np.ndarray, text_width: int) -> list[Any]:
    if values.dtype.kind == "f":
        return np.where(np.isfinite(values), values.astype(object), np.array(None)).tolist()
    if values.dtype.kind in "biu" and np.abs(values.astype(float)).max() < _EXACT_INTEGERS:
        return values.tolist()
    return [shorten(str(value), text_width) for value in values]


def _rounded(values: Floats, digits: int) -> Floats:
    """Keep so many digits of the spread of the middle nine tenths."""
    if values.dtype.kind != "f":
        return values
    known = values[np.isfinite(values)]
    spread = np.ptp(np.quantile(known, [0.05, 0.95])) if known.size else 0
    return values.round(digits - int(np.ceil(np.log10(spread)))) if spread > 1e-280 else values
