"""Counts, lists and the names of rows in a sentence."""

from collections.abc import Iterable


def counted(count: int, noun: str) -> str:
    """A count in words: "no loop", "1 loop", "2 loops"."""
    return f"{count:,} {noun}s" if count > 1 else f"{count or 'no'} {noun}"


def listed(items: Iterable[object], most: int = 8) -> str:
    """A list in words: "a", "a and b", "a, b and 3 more"."""
    words = [str(item) for item in items]
    if len(words) > most + 1:
        words[most:] = [f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def named_row(noun: str, name: object) -> str:
    """A name speaks for itself, but a number needs its noun: "Cheetah", "line 12", "id 186"."""
    return f"{noun} {name}" if str(name).isdigit() else str(name)
