"""What it costs to start: python -m benchmarks.startup"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks._tables import print_table


def seconds(arguments: list[str], cache: str, repeats: int) -> str:
    env, times = os.environ | {"NUMBA_CACHE_DIR": cache}, []
    for _ in range(repeats):
        start = perf_counter()
        subprocess.run([sys.executable, *arguments], env=env, check=True, capture_output=True)
        times.append(perf_counter() - start)
    return f"{min(times):.2f}"


def main() -> None:
    with TemporaryDirectory() as folder:
        page = ["-m", "skmanifoldcheck", "--example", "wine", "-o", str(Path(folder, "r.html"))]
        jobs = {
            "`skmanifoldcheck --help`": (["-m", "skmanifoldcheck", "--help"], 3),
            "`import sklearn`": (["-c", "import sklearn"], 3),
            "`import skmanifoldcheck`": (["-c", "import skmanifoldcheck"], 3),
            "Importing `ManifoldCheck`": (["-c", "from skmanifoldcheck import ManifoldCheck"], 3),
            "The wine example with its page, first run": (page, 1),
            "The same, later runs": (page, 2),
        }
        rows = ([name, seconds(job, folder, repeats)] for name, (job, repeats) in jobs.items())
        print_table(["Job", "Seconds"], rows)


if __name__ == "__main__":
    main()
