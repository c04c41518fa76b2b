"""What a whole check costs, beside its goals: python -m benchmarks.speed.goals [PATTERN]"""

import argparse
import re
from pathlib import Path

import numpy as np

from benchmarks import startup
from benchmarks._tables import print_table
from benchmarks.speed.goals import _jobs as jobs
from benchmarks.speed.goals._inputs import clusters
from benchmarks.speed.goals._jobs import in_process

MIN_ROWS, MIN_THREADED_ROWS = 500, 5_000
INTERFACE_ROWS = (600, 12_000)


def lead(ratio, goal, aim):
    """The cells for a figure that should be high."""
    outcome = "aim met" if ratio >= aim else "goal met" if ratio >= goal else "**missed**"
    return f"{ratio:.2f}x", f"{goal:g}x", f"{aim:g}x", outcome


def cost(ratio, goal, aim):
    """The cells for a figure that should be low."""
    outcome = "aim met" if ratio <= aim else "goal met" if ratio <= goal else "**missed**"
    return f"{ratio:.2f} times", f"{goal:g}", f"{aim:g}", outcome


def tables_in(folder, min_rows):
    """The arrays X of a folder's npz files, shortest first; without a folder, the digits."""
    if folder:
        tables = {path.stem: np.load(path)["X"] for path in sorted(folder.glob("*.npz"))}
    else:
        from sklearn.datasets import load_digits

        tables = {"digits": load_digits().data}
    by_length = sorted(tables.items(), key=lambda item: len(item[1]))
    return {f"{name}, {len(X):,} x {X.shape[1]}": X for name, X in by_length if len(X) >= min_rows}


def umap_rows(arguments):
    times = in_process(jobs.real_tables, tables_in(arguments.data, MIN_ROWS))
    for name, ((fit, text, page), umap) in times.items():
        against = f"umap-learn, {umap:.2f} s"
        yield f"Fit: {name}", f"{fit:.2f}", against, *lead(umap / fit, 2, 5)
        for part, seconds in (("its text", text), ("text and page", page)):
            yield f"The same with {part}", f"{seconds:.2f}", "", f"{umap / seconds:.2f}x", *[""] * 3


def thread_rows(arguments):
    tables = tables_in(arguments.data, MIN_THREADED_ROWS)
    tables["10 clusters, 50,000 x 50"] = clusters(50_000, 50, 10, 1)[0]
    one, two = (in_process(jobs.fits, tables, threads=threads) for threads in (1, 2))
    for name in tables:
        against, figures = f"one thread, {one[name]:.2f} s", lead(one[name] / two[name], 1.5, 1.9)
        yield f"Fit on two threads: {name}", f"{two[name]:.2f}", against, *figures


def wide_rows(arguments):
    fit, pca = in_process(jobs.wide_table)
    against = f"`PCA(50)`, {pca:.2f} s"
    yield "Fit: 5 clusters, 2,000 x 12,000", f"{fit:.2f}", against, *cost(fit / pca, 4, 2)


def million_rows(arguments):
    fit, megabytes, count, n_rows = in_process(jobs.million_clusters)
    ring = in_process(jobs.million_ring, checkout=arguments.baseline)
    job = f"Fit: 20 clusters, 1,000,000 x 50 ({count} found, {n_rows:,} rows counted)"
    against = f"{'the baseline on ' if arguments.baseline else ''}a ring as large, {ring:.2f} s"
    yield job, f"{fit:.2f}", against, *cost(fit / ring, 2, 1)
    outcome = "goal met" if megabytes <= 3000 else "**missed**"
    yield "Its peak memory, with the table", "", "", f"{megabytes / 1000:.2f} GB", 3, "", outcome


def startup_rows(arguments):
    times = startup.times([startup.LIBRARY, startup.FIRST, startup.LATER])
    library, later, added = (times[job] for job in (startup.LIBRARY, startup.LATER, startup.ADDED))
    against, figures = f"{startup.LIBRARY}, {library:.2f} s", cost(later / library, 2, 1.5)
    yield "The command on wine with its page, warm", f"{later:.2f}", against, *figures
    if arguments.baseline:
        before = startup.times([startup.FIRST, startup.LATER], arguments.baseline)[startup.ADDED]
        against = f"the baseline, {before:.2f} s"
        yield startup.ADDED, f"{added:.2f}", against, *cost(added / before, 0.5, 0.25)
    else:
        yield startup.ADDED, f"{added:.2f}", *[""] * 5


def tsne_rows(arguments):
    seconds, megabytes, recall = in_process(jobs.million_tsne)
    job = f"t-SNE: blobs, 1,000,000 x 50 (recall {recall:.3f}, {megabytes / 1000:.2f} GB)"
    if not arguments.baseline:
        yield job, f"{seconds:.0f}", *[""] * 5
        return
    before, memory, recall = in_process(jobs.million_tsne, checkout=arguments.baseline)
    against = f"the baseline, {before:.0f} s (recall {recall:.3f}, {memory / 1000:.2f} GB)"
    yield job, f"{seconds:.0f}", against, *lead(before / seconds, 2, 4)
    outcome = "goal met" if megabytes <= memory / 2 else "**missed**"
    yield "Its peak memory", "", "the baseline", f"{megabytes / memory:.2f} times", 0.5, "", outcome


def print_interfaces():
    """Each job's seconds, and those over a plain check's."""
    runs = [in_process(jobs.interfaces, n_rows) for n_rows in INTERFACE_ROWS]
    plain = next(iter(runs[0]))
    rows = (
        [*title, *(f"{run[title]:.2f} s, {run[title] / run[plain]:.1f} checks" for run in runs)]
        for title in runs[0]
    )
    print_table(["Job", "Through", "Input", *(f"{n:,} rows" for n in INTERFACE_ROWS)], rows)


PARTS = {
    "umap": umap_rows,
    "threads": thread_rows,
    "wide": wide_rows,
    "million": million_rows,
    "startup": startup_rows,
    "tsne": tsne_rows,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    about = f"picks among {', '.join(PARTS)} and interfaces; by default all but tsne"
    parser.add_argument("pattern", nargs="?", default="^(?!tsne)", help=about)
    parser.add_argument("--data", type=Path, help="a folder of npz files that each hold a table X")
    parser.add_argument("--baseline", type=Path, help="a checkout of release 0.1")
    arguments = parser.parse_args()
    if arguments.baseline and not (arguments.baseline / "skmanifoldcheck").is_dir():
        parser.error(f"{arguments.baseline} is no checkout of this library")
    if arguments.data and not tables_in(arguments.data, MIN_ROWS):
        parser.error(f"{arguments.data} has no npz file of {MIN_ROWS} rows or more")
    if parts := [part for name, part in PARTS.items() if re.search(arguments.pattern, name)]:
        header = ["Job", "Seconds", "Against", "Measured", "Goal", "Aim", "Outcome"]
        print_table(header, (row for part in parts for row in part(arguments)))
    if re.search(arguments.pattern, "interfaces"):
        print_interfaces()


if __name__ == "__main__":
    main()
