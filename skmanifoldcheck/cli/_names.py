"""Matching the names that the user typed with those in the file."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase

from skmanifoldcheck.cli._cells import to_text


def pick(typed: str, names: Sequence[str], kind: str) -> int:
    """The position of the one name that is meant."""
    found = _matches(typed, names)
    if len(found) != 1:
        raise _unknown(typed, names, kind)
    return found[0]


def pick_all(typed: Sequence[str], names: Sequence[str]) -> list[int]:
    """The positions of the columns meant by names, lists with commas, and patterns."""
    positions = []
    for item in typed:
        for part in [item] if _matches(item, names) else filter(str.strip, item.split(",")):
            found = _matches(part, names) or [
                j for j, name in enumerate(names) if fnmatchcase(name.lower(), part.lower())
            ]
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


def _unknown(typed: str, names: Sequence[str], kind: str) -> ValueError:
    if close := get_close_matches(typed, names, n=3):
        return ValueError(f"No {kind} is named {typed!r}; try {' or '.join(map(repr, close))}.")
    listed = ", ".join(map(repr, names[:12])) + " and more" * (len(names) > 12)
    return ValueError(f"No {kind} is named {typed!r}; choose from {listed}.")
