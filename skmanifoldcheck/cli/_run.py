"""One run of the command: read, check, write."""

import sys
from argparse import Namespace
from functools import partial

import pandas as pd
from tqdm import tqdm

from skmanifoldcheck._jit import on_compile
from skmanifoldcheck.cli._examples import read_example
from skmanifoldcheck.cli._files import Hints
from skmanifoldcheck.cli._table import Choice, Measurements, choose_measurements, read_file
from skmanifoldcheck.inference.diagnostics._embedding import MIN_ROWS
from skmanifoldcheck.report import ManifoldCheck, Report, Source, write_whole


def say(message: str) -> None:
    """Tell the user, on standard error and clear of any progress bar."""
    tqdm.write(message, file=sys.stderr)


def run(arguments: Namespace) -> None:
    table = read_measurements(arguments)
    check = ManifoldCheck(
        standardize=arguments.standardize,
        alpha=arguments.alpha,
        random_state=arguments.seed,
        n_jobs=arguments.jobs or -1,
        verbose=sys.stderr.isatty(),
    )
    with on_compile(partial(say, "Compiling for this machine; later runs start faster.")):
        check.fit(table.frame, table.labels)
    report = check.report_.with_source(_source(arguments, table))
    if arguments.output:
        report.to_html(arguments.output)
    if arguments.save_rows:
        write_whole(arguments.save_rows, _rows_as_csv(report, table))
    print(report.to_json() if arguments.json else report, flush=True)
    for path in filter(None, (arguments.output, arguments.save_rows)):
        say(f"Wrote {path}")


def read_measurements(arguments: Namespace) -> Measurements:
    hints = Hints(*(getattr(arguments, name) for name in Hints._fields))
    sheet = (
        read_file(arguments.table, hints) if arguments.table else read_example(arguments.example)
    )
    choice = Choice(arguments.label, arguments.columns, arguments.exclude)
    return choose_measurements(sheet, choice, MIN_ROWS)


def _source(arguments: Namespace, table: Measurements) -> Source:
    name = arguments.table.name if arguments.table else f"the {arguments.example} example"
    return Source(
        name=name.encode(errors="replace").decode(),  # a file's name need not be valid Unicode
        n_rows_left_out=table.n_rows_left_out,
        columns_left_out=table.columns_left_out,
        label_name=None if table.labels is None else str(table.labels.name),
        notes=tuple(table.notes),
    )


def _rows_as_csv(report: Report, table: Measurements) -> str:
    """With a byte-order mark, by which Excel knows UTF-8."""
    rows = pd.DataFrame({"file_row": table.row_numbers, **report.row_table()})
    for name, column in rows.select_dtypes(exclude=["number", "bool"]).items():
        rows[name] = column.map(_as_text)
    return "\ufeff" + rows.to_csv(index=False, float_format="%.8g", lineterminator="\n")


def _as_text(cell: str) -> str:
    """An apostrophe stops a spreadsheet from running text as a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) else cell
