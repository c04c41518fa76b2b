"""One run of the command: read, check, write."""

import sys
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from skmanifoldcheck._jit import on_compile
from skmanifoldcheck.report import ManifoldCheck, write_rows
from skmanifoldcheck.tables import read_example, read_table

_READING = ("transpose", "sheet", "header_row", "separator", "decimal", "encoding")


def say(message: str) -> None:
    """Tell the user, on standard error and clear of any progress bar."""
    tqdm.write(message, file=sys.stderr)


def run(arguments: Namespace) -> None:
    if arguments.table:
        table = read_table(arguments.table, **{name: getattr(arguments, name) for name in _READING})
    else:
        table = read_example(arguments.example)
    check = ManifoldCheck(
        standardize="auto" if arguments.standardize is None else arguments.standardize,
        normalize=None if arguments.normalize == "none" else arguments.normalize,
        metric=arguments.metric,
        columns=arguments.columns,
        exclude=arguments.exclude,
        average_by=arguments.average_by,
        alpha=arguments.alpha,
        random_state=arguments.seed,
        n_jobs=arguments.jobs or -1,
        verbose=sys.stderr.isatty(),
    )
    with on_compile(partial(say, "Compiling for this machine; later runs start faster.")):
        report = check.fit(table, arguments.label, embedding=_maps(arguments.map)).report_
        printed = report.to_json() if arguments.json else str(report)
        if arguments.output:
            report.to_html(arguments.output)
        if arguments.save_rows:
            write_rows(arguments.save_rows, report.row_table(), report.source.lines)
    print(printed, flush=True)
    for path in filter(None, (arguments.output, arguments.save_rows)):
        say(f"Wrote {path}")


def _maps(flags: list[list[str]]) -> dict[str, Any]:
    """The words after each --map are files, or else a key or the names of columns."""
    maps: dict[str, Any] = {}
    for words in flags:
        if all(map(_is_file_name, words)):
            for word in words:
                stem = Path(word).stem.encode(errors="replace").decode()
                maps[word if stem in maps else stem] = read_table(word, transpose=False)
        else:
            maps[", ".join(words)] = words[0] if len(words) == 1 else words
    return maps


def _is_file_name(word: str) -> bool:
    return Path(word).is_file() or word.endswith((".csv", ".tsv", ".npy"))
