"""The command line. This module imports nothing slow, so that --help answers at once."""

import argparse
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from skmanifoldcheck import __version__

EXAMPLES = ("wine", "iris", "breast_cancer", "digits", "ring", "hidden_ring", "swiss_roll")
_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", r"\t": "\t", "space": " "}
_DECIMALS = {"point": ".", "comma": ",", ".": ".", ",": ","}

_NORMALIZATIONS = ("auto", "none", "log", "counts", "rank", "clr")
_FORMATS = "delimited text, xlsx, Parquet, npy, npz, mat, mtx, ARFF or h5ad"

_DESCRIPTION = """\
Can you trust a 2-D plot of your table, and what shape do the data really have?
Tests for clusters, loops and voids, estimates the dimension, and gives a verdict."""
_EPILOG = """\
examples:
  skmanifoldcheck --example wine -o report.html
  skmanifoldcheck teeth.xlsx -o report.html
  skmanifoldcheck birds.csv --label species --exclude mass --save-rows rows.csv
  skmanifoldcheck cells.h5ad --map X_umap --label cell_type -o report.html
  skmanifoldcheck plots.csv --metric braycurtis --map nmds.csv

Rows are samples and columns are measurements. Text, row numbers, identifiers and group
codes are not measured. The report's first lines say what was done to the table, and how
to undo it."""
_Switch = argparse.BooleanOptionalAction


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message.rstrip('.')}; see {self.prog} --help.\n")


def parse_arguments(argv: list[str] | None) -> argparse.Namespace:
    parser = _Parser(
        prog="skmanifoldcheck",
        usage="%(prog)s (TABLE | --example NAME) [-o report.html] [options]",
        description=_DESCRIPTION,
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("table", nargs="?", type=Path, metavar="TABLE", help=_FORMATS)
    add("--example", choices=EXAMPLES, metavar="NAME", help=f"one of {', '.join(EXAMPLES)}")
    add("--version", action="version", version=f"%(prog)s {__version__}")

    add = parser.add_argument_group("output").add_argument
    add("-o", "--output", type=Path, metavar="FILE", help="write a web page with the pictures")
    add("--json", action="store_true", help="print JSON in place of the text")
    add(
        "--save-rows",
        type=Path,
        metavar="FILE",
        help="write each row's coordinates, cluster and flags as CSV",
    )

    add = parser.add_argument_group("columns").add_argument
    names = {"nargs": "+", "action": "extend", "default": [], "metavar": "COLUMN"}
    add("--label", metavar="COLUMN", help="colour the rows by this column (default: the likeliest)")
    add("--columns", **names, help="measure only these; patterns such as 'gene*' work")  # type: ignore[arg-type]
    add("--exclude", **names, help="leave these out")  # type: ignore[arg-type]

    add = parser.add_argument_group("analysis").add_argument
    add(
        "--map",
        nargs="+",
        action="append",
        default=[],
        help="judge your own map: a file, two column names, or an obsm key; may repeat",
    )
    add(
        "--metric",
        default="euclidean",
        metavar="NAME",
        help="such as cosine or braycurtis, or precomputed for distances (default: euclidean)",
    )
    add(
        "--normalize",
        choices=_NORMALIZATIONS,
        type=str.lower,
        default="auto",
        metavar="HOW",
        help=f"{', '.join(_NORMALIZATIONS)} (default: auto, which is counts for raw counts)",
    )
    add(
        "--standardize",
        action=_Switch,
        help="scale the columns to unit variance (default: unless they seem to share a unit)",
    )
    add("--average-by", metavar="COLUMN", help="average the rows of each subject in this column")
    add("--alpha", type=_rate, default=0.05, help="false-alarm rate of each test (default: 0.05)")
    add("--seed", type=_count, default=0, help="seed of maps and resamples (default: 0)")
    add("--jobs", type=_count, default=1, metavar="N", help="threads; 0 for all cores (default: 1)")

    add = parser.add_argument_group("reading (needed only if a message asks)").add_argument
    add("--transpose", action=_Switch, help="whether the file's columns are the samples")
    add("--sheet", metavar="NAME", help="the workbook's sheet, or the archive's array or file")
    add("--header-row", type=_count, metavar="N", help="the row of column names; 0 for none")
    add(
        "--separator",
        type=_separator,
        metavar="MARK",
        help="comma, semicolon, tab, space or a character",
    )
    add("--decimal", type=_decimal, metavar="MARK", help="point or comma")
    add("--encoding", type=_encoding, metavar="NAME", help="such as utf-8, cp1252 or shift_jis")

    arguments = parser.parse_args(argv)
    if (arguments.table is None) == (arguments.example is None):
        parser.error("give either a TABLE, ahead of the options, or --example NAME")
    return arguments


def _count(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**32):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to {2**32 - 1}")
    return int(text)


def _rate(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < 1:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number between 0 and 1")


def _separator(text: str) -> str:
    mark = _SEPARATORS.get(text.lower(), text)
    if len(mark.encode()) != 1 or mark in '"\r\n':
        raise argparse.ArgumentTypeError(f"{text!r} is not a one-character separator")
    return mark


def _decimal(text: str) -> str:
    if text.lower() not in _DECIMALS:
        raise argparse.ArgumentTypeError(f"{text!r} is neither point nor comma")
    return _DECIMALS[text.lower()]


def _encoding(text: str) -> str:
    try:
        "a".encode(text)
    except LookupError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a known text encoding") from None
    return text
