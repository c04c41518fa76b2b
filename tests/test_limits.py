"""Past each stated limit comes a quick refusal, and long work stops on Ctrl-C."""

import signal
import subprocess
import sys
import time

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")

# Without its check, each job below would exceed the memory or the CPU seconds allowed here.
PRELUDE = """
import resource, sys, time
resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))
import numpy as np
from scipy import sparse
from skmanifoldcheck import *
from skmanifoldcheck.inference import *
from skmanifoldcheck.metrics import *
from skmanifoldcheck.topology import *

def allow(seconds):
    resource.setrlimit(resource.RLIMIT_CPU, (int(time.process_time()) + seconds, 600))

def rows(n, p=3):
    return np.random.default_rng(0).random((n, p))
"""
REFUSE = """
for job in sys.argv[1:]:
    allow(10)
    try:
        eval(job)
        print("accepted")
    except (ValueError, MemoryError) as error:
        print(error)
"""
LIMITS = {
    "GavishDonohoPCA().fit(sparse.eye_array(30_000))": ("10,000 components", "TruncatedSVD"),
    "KaiserID().fit(sparse.eye_array(5_000, 200_000))": ("200,000,000 loadings", "TruncatedSVD"),
    "CosineTSNE(perplexity=1e9).fit(rows(50_000))": ("300,000,000 neighbour", "lower the perplex"),
    "select_perplexity(rows(50_000), [1e9])": ("300,000,000 neighbour", "lower the perplexity"),
    "CosineTSNE(metric='cityblock').fit(rows(200_001))": ("200,000 rows", "fit on a sample"),
    "CosineTSNE(metric='diffusion').fit(rows(200_000))": ("20,000 rows", "sample the rows"),
    "RipsPersistence(n_landmarks=None).fit(rows(50_000))": ("10,000 rows", "n_landmarks"),
    "RipsPersistence(n_landmarks=50_000).fit(rows(60_000))": ("10,000 rows", "n_landmarks"),
    "RipsPersistence(max_dimension=2, n_landmarks=None).fit(rows(9_000))": ("1,000", "n_landmarks"),
    "RipsPersistence(max_dimension=3, n_landmarks=None).fit(rows(900))": (
        "252 rows",
        "n_landmarks",
    ),
    "TwoNNID(metric='cityblock').fit(sparse.eye_array(50_000))": ("134,217,728 cells", "Truncated"),
    "separation_test(rows(50_000), np.arange(50_000) // 10)": ("750 groups", "give groups"),
    "wasserstein_distance(*np.sort(rows(60_000, 2)).reshape(2, -1, 2))": (
        "10,000 bars",
        "bottleneck",
    ),
    "trustworthiness(rows(10**6), rows(10**6, 2))": ("10,000,000,000 pairs", "rows="),
    "dubious_rows(rows(10**6), rows(10**6, 2))": ("10,000,000,000 pairs", "rows="),
    "BetaMixture(10**4).fit(rows(10**5))": ("1,000 components", "lower n_components"),
}
# Each job is first run small, so that the signal meets the work and not the compiler.
LONG_JOBS = {
    "CosineTSNE(max_iter=n * 10**3).fit(rows(100))": (1, 10**3),
    "trustworthiness(rows(n, 50), rows(n, 2), n_jobs=2)": (100, 90_000),
    "RipsPersistence(n_landmarks=None).fit(rows(n, 50))": (50, 6_000),
    "ParallelAnalysisID(n, n_jobs=2).fit(rows(2_000, 200))": (2, 10**5),
    "BetaMixture(8, n_init=n).fit(rows(2_000))": (1, 10**4),
    "ManifoldCheck(n_jobs=2).fit(rows(n, 20))": (50, 300_000),
}
INTERRUPT = """
for job, sizes in eval(sys.argv[1]).items():
    allow(100)
    eval(job, globals() | {"n": sizes[0]})
    allow(6)
    try:
        print("started", flush=True)
        eval(job, globals() | {"n": sizes[1]})
    except KeyboardInterrupt:
        print("stopped", flush=True)
"""


@pytest.fixture(scope="module")
def refusals():
    command = [sys.executable, "-c", PRELUDE + REFUSE, *LIMITS]
    return dict(zip(LIMITS, subprocess.check_output(command, text=True).splitlines(), strict=True))


@pytest.mark.parametrize("job", LIMITS)
def test_a_refusal_names_the_limit_and_the_way_out(refusals, job):
    limit, way_out = LIMITS[job]
    assert f"at most {limit}" in refusals[job]
    assert way_out in refusals[job]


def test_ctrl_c_stops_long_work():
    # A shell's background jobs inherit a deaf SIGINT.
    listen = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    command = [sys.executable, "-c", listen + PRELUDE + INTERRUPT, repr(LONG_JOBS)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as worker:
        for job in LONG_JOBS:
            assert worker.stdout.readline() == "started\n", job
            time.sleep(0.5)
            worker.send_signal(signal.SIGINT)
            assert worker.stdout.readline() == "stopped\n", job
