"""What it costs to start, in CPU time: python -m benchmarks.startup"""

import os
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks._tables import print_table

LIBRARY = "`import sklearn.decomposition`"
FIRST, LATER = "The wine example with its page, first run", "The same, later runs"


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds(arguments: list[str], cache: str, repeats: int) -> float:
    env, times = os.environ | {"NUMBA_CACHE_DIR": cache}, []
    for _ in range(repeats):
        start = children_seconds()
        subprocess.run([sys.executable, *arguments], env=env, check=True, capture_output=True)
        times.append(children_seconds() - start)
    return min(times)


def main() -> None:
    with TemporaryDirectory() as folder:
        page = ["-m", "skmanifoldcheck", "--example", "wine", "-o", str(Path(folder, "r.html"))]
        jobs = {
            "`skmanifoldcheck --help`": (["-m", "skmanifoldcheck", "--help"], 3),
            LIBRARY: (["-c", "import sklearn.decomposition"], 3),
            "`import skmanifoldcheck`": (["-c", "import skmanifoldcheck"], 3),
            "Importing `ManifoldCheck`": (["-c", "from skmanifoldcheck import ManifoldCheck"], 3),
            FIRST: (page, 1),
            LATER: (page, 2),
        }
        times = {name: seconds(job, folder, repeats) for name, (job, repeats) in jobs.items()}
    times["What the first run adds for compiling"] = times[FIRST] - times[LATER]
    rows = ([name, f"{t:.2f}", f"{t / times[LIBRARY]:.2f}"] for name, t in times.items())
    print_table(["Job", "Seconds", f"Times {LIBRARY}"], rows)


if __name__ == "__main__":
    main()
