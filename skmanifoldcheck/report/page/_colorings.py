"""The ways to colour the maps: each gives every row a style, and has a legend."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.plotting.charts import (
    BLUE,
    GREY,
    PALE,
    SCALES,
    Dots,
    Group,
    Key,
    Scale,
    group_style,
    groups,
    legend_key,
    number_text,
    shorten,
    shorten_all,
)
from skmanifoldcheck.report._summary import Summary
from skmanifoldcheck.report._views import side_view
from skmanifoldcheck.tables import NO_LABEL

LONG_TABLE = 20_000  # past this many rows, the page saves space
_COLUMNS_OF_LONG_TABLE = 4
MAX_LABELS = 60
_MAX_TAGS = 40
_N_LEVELS = 32
_UNITLESS = "low", "high"
_TAIL = 0.01  # of the values at each end share its colour, so that a wild one bleaches nothing


class Coloring(NamedTuple):
    """``codes`` are positions in ``styles``, or -1 for a row that has no value."""

    name: str
    codes: Indices
    styles: list[tuple[str, str]]  # colour and marker
    keys: Sequence[Key] = ()
    groups: Sequence[str] = ()  # the first keys' names, if each is a group that can be selected
    tags: Sequence[str] = ()  # the same, short enough to write on a map
    ends: tuple[str, str] | None = None  # of a colour scale


def colorings(summary: Summary) -> dict[str, Coloring]:
    """All that apply to a report, by a key that holds no text of the user's."""
    return dict(_colorings(summary))


def _colorings(summary: Summary) -> Iterator[tuple[str, Coloring]]:
    check, labels, n_rows = summary.check, summary.labels, summary.n_samples
    yield "plain", Coloring("", np.zeros(n_rows, dtype=np.intp), [(BLUE, "o")])
    label_name = shorten(summary.source.label_name or "label", 40)
    labelled = []
    if labels is not None and labels.dtype.kind == "f":
        yield "label", _on_scale(label_name, labels)
    elif labels is not None:
        labelled = _labelled(labels)
        yield (
            "label",
            _by_group(label_name, n_rows, labelled, shorten_all((g.name for g in labelled), 16)),
        )
    if check.clusters.count > 1:
        found = _clusters(summary, labelled)
        yield (
            "cluster",
            _by_group(
                "cluster", n_rows, found, [f"C{k}" for k in range(len(found))], ("cluster ", "C")
            ),
        )
    if len(check.gaps):
        pieces = list(_pieces(check.pieces, labelled))
        tags = [f"P{k}" for k in range(len(pieces))]
        yield "piece", _by_group("piece of the judged map", n_rows, pieces, tags, ("piece ", "P"))
    trust = SCALES["trustworthiness"]
    yield (
        "distortion",
        _on_scale("distortion of the judged map", check.row_trustworthiness, trust)._replace(
            ends=("false neighbours", "true neighbours")
        ),
    )
    for loop, angles in enumerate(check.loops.angles.T):
        name = f"angle round loop {loop + 1}" if check.loops.count > 1 else "angle round the loop"
        yield f"angle{loop}", _on_scale(name, np.degrees(angles) % 360, SCALES["angle"])
    for fold in (finding for finding in summary.findings if finding.kind == "fold"):
        depths = side_view(summary, fold.rows)[:, 1]
        yield "depth", _on_scale("depth that the map flattens", depths)._replace(ends=_UNITLESS)
    columns = list(summary.leading_columns.items())
    columns = columns[:_COLUMNS_OF_LONG_TABLE] if n_rows > LONG_TABLE else columns
    for k, name in enumerate(shorten_all((name for name, _ in columns), 40)):
        yield f"column{k}", _on_scale(name, columns[k][1])._replace(ends=_UNITLESS)


def _on_scale(name: str, values: Floats, scale: Scale = SCALES["plain"]) -> Coloring:
    """Colour the rows by a quantity."""
    known = np.isfinite(values)
    low, high = scale.low, scale.high
    if low is None or high is None:
        some = values[known] if known.any() else np.zeros(1)
        low, high = np.quantile(some, [_TAIL, 1 - _TAIL], method="nearest")
        low, high = (low, high) if low < high else (some.min(), some.max())
    shares = (np.where(known, values, low) - low) / (high - low or 1)
    codes = np.where(known, np.clip(shares * _N_LEVELS, 0, _N_LEVELS - 1), -1).astype(np.intp)
    stops = np.array([list(bytes.fromhex(color[1:])) for color in scale.colors])
    places = np.linspace(0, len(stops) - 1, _N_LEVELS)
    levels = np.column_stack([np.interp(places, range(len(stops)), part) for part in stops.T])
    styles = [(f"#{level.tobytes().hex()}", "o") for level in levels.round().astype(np.uint8)]
    keys = [] if known.all() else [legend_key(Dots([], [], name="no value", color=PALE))]
    decimals = 2 - int(np.floor(np.log10(high - low or 1)))
    ends = number_text(round(float(low), decimals)), number_text(round(float(high), decimals))
    return Coloring(name, codes, styles, keys, ends=ends)


def _by_group(
    name: str,
    n_rows: int,
    found: list[Group],
    tags: list[str],
    abbreviation: tuple[str, str] = ("", ""),
) -> Coloring:
    codes = np.full(n_rows, -1)
    for code, group in enumerate(found):
        codes[group.rows] = code
    names = shorten_all((group.name for group in found), 48)
    # Under the title "cluster", "cluster 6 (mostly 2)" is written as on the map: "C6 (mostly 2)".
    entries = [text.replace(*abbreviation, 1) for text in names]
    keys = [
        legend_key(Dots([], [], name=text, color=group.color, marker=group.marker))
        for text, group in zip(entries, found, strict=True)
    ]
    styles = [(group.color, group.marker) for group in found]
    return Coloring(name, codes, styles, keys, names, tags if len(tags) <= _MAX_TAGS else [])


def _labelled(labels: np.ndarray) -> list[Group]:
    """Rows without a label come last, in grey."""
    known, unknown = np.flatnonzero(labels != NO_LABEL), np.flatnonzero(labels == NO_LABEL)
    found = [g._replace(rows=known[g.rows]) for g in groups(labels[known], len(known), MAX_LABELS)]
    return found + [Group(NO_LABEL, unknown, GREY, "X")] * bool(unknown.size)


def _main_label(members: np.ndarray, labelled: list[Group]) -> Group | None:
    """The label that most of some rows have, if there is one."""
    named = (group for group in labelled[:MAX_LABELS] if group.name != NO_LABEL)
    return next((g for g in named if 2 * members[g.rows].sum() > members.sum()), None)


def _pieces(pieces: Indices, labelled: list[Group]) -> Iterator[Group]:
    for number in range(pieces.max() + 1):
        label = _main_label(pieces == number, labelled)
        name = f"piece {number} (mostly {label.name})" if label else f"piece {number}"
        yield Group(name, np.flatnonzero(pieces == number), *group_style(number))


def _clusters(summary: Summary, labelled: list[Group]) -> list[Group]:
    """A cluster wears a label's style only if most of its rows have that label, and no larger
    cluster wears it. The others get styles that no label has."""
    clusters = summary.check.clusters.labels
    unworn = labelled[:MAX_LABELS]
    spare = map(group_style, count(len(labelled)))
    found = []
    for number, name in enumerate(summary.cluster_names):
        members = clusters == number
        label = _main_label(members, unworn)
        unworn = [group for group in unworn if group is not label]
        style = (label.color, label.marker) if label else next(spare)
        found.append(Group(name, np.flatnonzero(members), *style))
    return found
