"""Matching the names that the user typed with those in the table."""

import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase

from skmanifoldcheck._words import listed
from skmanifoldcheck.tables._cells import to_text

_NAMELESS_FIRST = "(index)"


def distinct_names(names: Mapping[int, str]) -> dict[int, str]:
    """A name of its own for the column at each position."""
    has_header = any(names.values())
    positions: dict[str, int] = {}
    for j, name in names.items():
        name = name or (_NAMELESS_FIRST if has_header and not positions else f"column {j + 1}")
        while name in positions:
            name = f"{name} (column {j + 1})"
        positions[name] = j
    return {j: name for name, j in positions.items()}


def pick(typed: str, names: Sequence[str], kind: str) -> int:
    """The position of the one name that is meant."""
    found = _matches(typed, names)
    if len(found) != 1:
        raise _unknown(typed, names, kind)
    return found[0]


def pick_all(typed: Sequence[str], names: Sequence[str]) -> list[int]:
    """The positions of the columns meant by names, lists with commas, patterns and stems."""
    positions = []
    for item in typed:
        for part in [item] if _matches(item, names) else filter(str.strip, item.split(",")):
            found = _matches(part, names) or _fitting(part.lower(), names)
            if not found:
                raise _unknown(part, names, "column")
            positions += found
    return positions


def words_of(name: str) -> list[str]:
    """The lower-case words of cell_type, CellType and "Cell type" alike."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def _matches(typed: str, names: Sequence[str]) -> list[int]:
    """The exact name, or else all that differ from it only in case and punctuation."""
    typed = to_text(typed)
    if typed in names:
        return [names.index(typed)]
    words = [] if re.search(r"[*?]", typed) else words_of(typed)
    return [j for j, name in enumerate(names) if words and words_of(name) == words]


def _fitting(pattern: str, names: Sequence[str]) -> list[int]:
    """The names that fit a pattern, or that number a stem as UMAP_1 and UMAP_2 do."""
    return [
        j
        for j, name in enumerate(map(str.lower, names))
        if fnmatchcase(name, pattern) or re.sub(r"[ _.-]?\d+$", "", name) == pattern
    ]


def _unknown(typed: str, names: Sequence[str], kind: str) -> ValueError:
    if close := get_close_matches(typed, names, n=3):
        return ValueError(f"No {kind} is named {typed!r}; try {' or '.join(map(repr, close))}.")
    return ValueError(f"No {kind} is named {typed!r}; choose from {listed(map(repr, names), 12)}.")
