"""The marks that a check leaves on the map that it judged."""

from typing import Any

import numpy as np

from skmanifoldcheck.plotting.charts._marks import Lines, Mark, Tags

# A sign and a dash go with each colour, so that none is needed to read the marks.
_STATUSES = {
    "real": ("\N{CHECK MARK}", "#00795a", "-"),
    "unconfirmed": ("?", "#a56a00", ":"),
    "invented": ("\N{MULTIPLICATION X}", "#c4231b", "--"),
}


def check_marks(check: Any, axes: tuple[int, int] = (0, 1)) -> list[Mark]:
    """An `EmbeddingCheck`'s gaps, rings and false joins, on two axes of its map."""
    marks: list[Mark] = []
    for status, (sign, color, dash) in _STATUSES.items():
        gaps, rings = (table[table.status == status] for table in (check.gaps, check.rings))
        if len(gaps):
            ends = np.stack([np.vstack(gaps.start), np.vstack(gaps.end)], axis=1)[..., axes]
            name = _counted(sign, len(gaps), f"{status} gap")
            marks.append(Lines(ends, name=name, color=color, dash=dash, width=1.2))
            marks.append(Tags(ends.mean(axis=1), [sign] * len(gaps), color=color, badge=True))
        marks += _circled(rings, axes, status, f"{status} ring")
    joins = check.joins[check.joins.kind != "touch"]
    return marks + _circled(joins, axes, "invented", "false join", sign="!")


def _circled(
    places: Any, axes: tuple[int, int], status: str, noun: str, sign: str = ""
) -> list[Mark]:
    if not len(places):
        return []
    usual, color, dash = _STATUSES[status]
    sign = sign or usual
    turn = np.linspace(0, 2 * np.pi, 49)
    circle = np.column_stack([np.sin(turn), np.cos(turn)])
    paths = (
        np.vstack(places.center)[:, None, axes] + places.radius.to_numpy()[:, None, None] * circle
    )
    return [
        Lines(paths, name=_counted(sign, len(places), noun), color=color, dash=dash, width=1.2),
        Tags(paths[:, 0], [sign] * len(places), color=color, badge=True),
    ]


def _counted(sign: str, count: int, noun: str) -> str:
    return f"{sign} {noun} ({count})"
