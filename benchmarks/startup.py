"""What it costs to start, in CPU time on one thread: python -m benchmarks.startup"""

import os
import resource
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks._tables import print_table
from benchmarks.speed._race import set_threads

LIBRARY = "`import sklearn.decomposition`"
FIRST, LATER = "The wine example with its page, first run", "The same, later runs"
ADDED = "What the first run adds for compiling"
_PAGE = ["-m", "skmanifoldcheck", "--example", "wine", "-o", "report.html"]
JOBS = {
    "`skmanifoldcheck --help`": ["-m", "skmanifoldcheck", "--help"],
    LIBRARY: ["-c", "import sklearn.decomposition"],
    "`import skmanifoldcheck`": ["-c", "import skmanifoldcheck"],
    "Importing `ManifoldCheck`": ["-c", "from skmanifoldcheck import ManifoldCheck"],
    FIRST: _PAGE,
    LATER: _PAGE,
}


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds(job: str, checkout: Path, folder: str) -> float:
    env = os.environ | {"NUMBA_CACHE_DIR": folder, "PYTHONPATH": str(checkout.resolve())}
    command, start = [sys.executable, *JOBS[job]], children_seconds()
    subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True)
    return children_seconds() - start


def times(jobs: Iterable[str], checkout: Path = Path(__file__).parents[1]) -> dict[str, float]:
    """The least time of each job, starting from an empty cache of kernels."""
    set_threads(1)
    with TemporaryDirectory() as folder:
        best = {
            job: min(seconds(job, checkout, folder) for _ in range(1 if job == FIRST else 3))
            for job in jobs
        }
    return best | {ADDED: best[FIRST] - best[LATER]}


def main() -> None:
    best = times(JOBS)
    rows = ([job, f"{t:.2f}", f"{t / best[LIBRARY]:.2f}"] for job, t in best.items())
    print_table(["Job", "Seconds", f"Times {LIBRARY}"], rows)


if __name__ == "__main__":
    main()
