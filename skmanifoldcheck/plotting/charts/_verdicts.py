"""The marks that a check leaves on the map that it judged."""

from typing import Any, NamedTuple

import numpy as np

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.plotting.charts._marks import Lines, Mark, Tags

_MAX_JOINS = 3  # more circles would hide the map
_MANY = 8  # past this, signs are drawn small


class _Look(NamedTuple):
    """A sign and a dash go with each colour, so that none is needed to read the marks."""

    sign: str
    color: str
    dash: str


_STATUSES = {
    "real": _Look("\N{CHECK MARK}", "#00795a", "-"),
    "unconfirmed": _Look("?", "#a56a00", ":"),
    "invented": _Look("\N{MULTIPLICATION X}", "#c4231b", "--"),
}


def check_marks(check: Any, axes: tuple[int, int] = (0, 1)) -> list[Mark]:
    """An `EmbeddingCheck`'s gaps, rings and worst false joins, on two axes of its map."""
    marks, mapped = [], check.embedding[:, axes]
    box = np.nanmin(mapped, axis=0), np.nanmax(mapped, axis=0)
    for status, look in _STATUSES.items():
        gaps, rings = (table[table.status == status] for table in (check.gaps, check.rings))
        if len(gaps):
            ends = np.stack([np.vstack(gaps.start), np.vstack(gaps.end)], axis=1)[..., axes]
            marks += _signed(ends, ends.mean(axis=1), look, f"{status} gap ({len(gaps)})")
        if len(rings):
            marks += _circled(rings, axes, box, look, f"{status} ring ({len(rings)})")
    if len(joins := check.joins[check.joins.kind != "touch"]):
        count = f"worst {_MAX_JOINS} of {len(joins)}" if len(joins) > _MAX_JOINS else len(joins)
        look = _STATUSES["invented"]._replace(sign="!")
        marks += _circled(
            joins.nlargest(_MAX_JOINS, "share"), axes, box, look, f"false join ({count})"
        )
    return marks


def _circled(
    places: Any, axes: tuple[int, int], box: tuple[Floats, Floats], look: _Look, name: str
) -> list[Mark]:
    turn = np.linspace(0, 2 * np.pi, 49)
    circles = np.multiply.outer(
        places.radius.to_numpy(), np.column_stack([np.sin(turn), np.cos(turn)])
    )
    paths = np.clip(
        np.vstack(places.center)[:, None, axes] + circles, *box
    )  # so as not to widen the view
    return _signed(paths, paths[:, 0], look, name)


def _signed(paths: Floats, spots: Floats, look: _Look, name: str) -> list[Mark]:
    sign, color, dash = look
    return [
        Lines(paths, name=f"{sign} {name}", color=color, dash=dash, width=1.1),
        Tags(spots, [sign] * len(spots), color=color, badge=6.5 if len(spots) <= _MANY else 4.8),
    ]
