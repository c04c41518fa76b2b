"""What one cell holds: a number, a gap or a word."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from numbers import Real

COMMON_GAPS = ("", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "?", ".", "-", "#N/A")
_GAPS = {gap.lower() for gap in COMMON_GAPS} | {
    *("n.a.", "-nan", "nat", "<na>", "nil", r"\n", "#nv", "nd", "n.d.", "n/d", "*", "--", "---"),
    *("missing", "unknown", "not available", "no data", "\N{EN DASH}", "\N{EM DASH}"),
}
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b\u200e\u200f\ufeff]")
_CODE = re.compile(r"0\d+|\d{16,}")
_OTHER_MARK = {".": ",", ",": "."}
_NUMBER = {
    decimal: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{group} '\u2019]\d{{3}})+|\d+)(?:[{decimal}]\d*)?"
        rf"|[{decimal}]\d+)(?:e[+-]?\d+)?|[+-]?inf(?:inity)?",
        re.IGNORECASE,
    )
    for decimal, group in _OTHER_MARK.items()
}
_TO_PYTHON = {
    decimal: str.maketrans(decimal, ".", f"{group} '\u2019")
    for decimal, group in _OTHER_MARK.items()
}
# A sign of currency before the number, or a unit after it.
_WITH_UNIT = re.compile(r"([$€£¥]?) ?([+\u2212-]?[\d.,' ]*\d) ?((?:[^\W\d]|[%‰°$€£¥])\S{0,7})?")


def to_text(cell: object) -> str:
    """The cell as one tidy line."""
    if isinstance(cell, float):
        return f"{cell:.15g}"
    text = unicodedata.normalize("NFC", str(cell))
    return " ".join((text if text.isprintable() else _INVISIBLE.sub("", text)).split())


def is_gap(text: str) -> bool:
    return text.lower() in _GAPS or bool(_SPREADSHEET_ERROR.fullmatch(text))


def is_code(cell: object) -> bool:
    """Whether the cell is digits that a number would not spell back, such as 007."""
    return isinstance(cell, str) and bool(_CODE.fullmatch(cell))


def to_number(cell: object, decimal: str) -> float | None:
    """The cell's number under that decimal mark, if it holds one."""
    if not isinstance(cell, str):
        is_number = isinstance(cell, Real | Decimal) and not isinstance(cell, bool)
        return float(cell) if is_number else None  # type: ignore[arg-type]
    text = unicodedata.normalize("NFKC", to_text(cell)).replace("\N{MINUS SIGN}", "-")
    return float(text.translate(_TO_PYTHON[decimal])) if _NUMBER[decimal].fullmatch(text) else None


def any_number(cell: object) -> float | None:
    """The cell's number under whichever decimal mark fits."""
    number = to_number(cell, ".")
    return to_number(cell, ",") if number is None else number


def split_unit(text: str) -> tuple[str, str]:
    """The number and the unit of "3.5 mm" or "$3.5"; other text comes back with no unit."""
    match = _WITH_UNIT.fullmatch(text)
    if match is None or any_number(text) is not None:
        return text, ""
    return match[2], match[1] + (match[3] or "")


def decimal_mark(columns: Iterable[Sequence[object]], separator: str | None) -> str:
    """The mark that more columns need. Values such as 1,234 fit both, and decide only alone."""
    votes: Counter[str] = Counter()
    doubtful: list[tuple[str, bool]] = []
    for column in columns:
        texts = [split_unit(to_text(cell))[0] for cell in column if isinstance(cell, str)]
        readings = {text: {mark: to_number(text, mark) for mark in ".,"} for text in texts}
        has_whole = any(text.isdigit() for text in texts)
        for mark, other in _OTHER_MARK.items():
            fitting = {text: r[other] for text, r in readings.items() if r[mark] is not None}
            votes[mark] += None in fitting.values()
            doubtful += [(text, has_whole) for text in fitting if mark in text]
    if votes.total() or not doubtful:
        return max(".,", key=votes.__getitem__)
    return _settle(*doubtful[0], separator)


def _settle(text: str, among_whole_numbers: bool, separator: str | None) -> str:
    """The decimal mark of a file whose only evidence is a value such as 1,234 or 1.234."""
    if "," in text and separator == ";":
        return ","
    if separator == "," and ("." in text or among_whole_numbers):
        return "."
    if "." in text and not among_whole_numbers:
        return "."
    raise ValueError(
        f"The value {text!r} could hold decimals or thousands; "
        "give the decimal mark as --decimal point or --decimal comma."
    )
