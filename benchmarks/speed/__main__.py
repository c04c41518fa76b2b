"""Print the speed table: python -m benchmarks.speed [PATTERN] [--threads 2] [--slow]"""

import argparse
import re
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import geometric_mean

from benchmarks._tables import print_table
from benchmarks.speed._race import Outcome, Race, races, run, set_threads

AREAS = sorted(path.stem for path in Path(__file__).parent.glob("[!_]*.py"))


def outcomes(pattern: str, slow: bool) -> Iterator[tuple[Race, Outcome]]:
    context = get_context("forkserver")
    context.set_forkserver_preload([f"benchmarks.speed.{area}" for area in AREAS])
    for area in AREAS:
        for number, race in enumerate(races(area)):
            title = f"{area} {race.job} {race.data}"
            if re.search(pattern, title, re.IGNORECASE) and (slow or not race.slow):
                with ProcessPoolExecutor(1, mp_context=context) as process:
                    yield race, process.submit(run, area, number).result()


def describe(ratios: dict[str, float], race: Race) -> str:
    """Each peer's time over ours, and each target that this misses."""
    reached = {"fastest": min(ratios.values(), default=0.0), **ratios}
    leads = [f"{ratio:.1f}x {peer}" for peer, ratio in ratios.items()]
    misses = [f"**misses {t:g}x {peer}**" for peer, t in race.targets.items() if reached[peer] < t]
    return ", ".join(leads + misses)


def rows(pattern: str, slow: bool) -> Iterator[list[str]]:
    groups = defaultdict(list)
    for race, outcome in outcomes(pattern, slow):
        ours = outcome.seconds["ours"]
        ratios = {peer: outcome.seconds[peer] / ours for peer in race.peers}
        quality = ", ".join(f"{value:.3f} {name}" for name, value in outcome.quality.items())
        lead = describe(ratios, race)
        yield [race.job, race.data, f"{ours:.3g}", lead, f"{outcome.peak_megabytes:.0f}", quality]
        if race.group:
            groups[race.group].append((race, ratios))
    for group, members in groups.items():
        race, first = members[0]
        means = {p: geometric_mean(r[p] for _, r in members if p in r) for p in first}
        yield [group, f"geometric mean of {len(members)}", "", describe(means, race), "", ""]


def main() -> None:
    parser = argparse.ArgumentParser(description="Time this library beside its peers.")
    parser.add_argument("pattern", nargs="?", default="", help="run the races that match it")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--slow", action="store_true", help="include the largest inputs")
    arguments = parser.parse_args()
    set_threads(arguments.threads)
    header = ["Job", "Input", "Seconds", "Lead", "Peak MB", "Quality"]
    print_table(header, rows(arguments.pattern, arguments.slow))


if __name__ == "__main__":
    main()
