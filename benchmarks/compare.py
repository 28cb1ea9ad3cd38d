"""Runs nearfar and its peers in turn, each in a process of its own, and prints the ratios."""

import argparse
import os
import re
import subprocess
import sys
import time
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import sets
from job import Job
from jobs import JOBS
from sides import OLD_PEERS
from threadpoolctl import threadpool_info

# A call is repeated until the budget has gone, and its best time counts. The first runs pay for
# fresh memory, so there are a few more unless the call is slow.
BUDGET_SECONDS = 0.5
SLOW_SECONDS = 3.0
FEWEST_RUNS, MOST_RUNS = 5, 200

# A busy machine slows one side for seconds at a time. So where the ratio is within this factor of
# its target, either way, the two sides take more turns.
CLOSE, MORE_TURNS = 1.5, 4

# A call may take three times its samples, and this much.
FIXED_MEGABYTES = 256

OLD_PYTHON = os.environ.get("NEARFAR_OLD_PYTHON", sets.CACHE / "old" / "bin" / "python")
EXCHANGE = sets.CACHE / "exchange.npz"


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    result: Any


def resident(field: str) -> float:
    line = next(
        line
        for line in Path("/proc/self/status").read_text().splitlines()
        if line.startswith(field)
    )
    return int(line.split()[1]) / 1024


def work(job: Job, side: str, *extra: int) -> None:
    """Times one side, in this process. Memory is the peak beyond the data and the imports."""
    call = (job.peers | {"nearfar": job.ours})[side](*job.data(), *extra)
    Path("/proc/self/clear_refs").write_text("5")
    before, times = resident("VmRSS"), list[float]()
    while len(times) < MOST_RUNS and sum(times) < (
        SLOW_SECONDS if len(times) < FEWEST_RUNS else BUDGET_SECONDS
    ):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
        if len(times) == 1:
            megabytes = resident("VmHWM") - before
    np.savez(EXCHANGE, seconds=min(times), megabytes=megabytes, result=result)


def measure(
    job: Job, side: str, data: tuple[Any, ...], *extra: int, threads: str | None = None
) -> Measured:
    python = OLD_PYTHON if side in OLD_PEERS else sys.executable
    environment = os.environ | ({"OMP_NUM_THREADS": threads} if threads else {})
    subprocess.run(
        [python, "-W", "ignore", __file__, "--work", job.name, side, *map(str, extra)],
        check=True,
        env=environment,
    )
    with np.load(EXCHANGE) as found:
        result = job.digest(found["result"], *data)
        return Measured(float(found["seconds"]), float(found["megabytes"]), result)


def peak_gigaflops(dtype: Any) -> float:
    """What a large matrix product reaches on this machine."""
    matrix, times = np.ones((2500, 2500), dtype), []
    for _ in range(4):
        start = time.perf_counter()
        matrix @ matrix.copy()
        times.append(time.perf_counter() - start)
    return 2 * 2500**3 / 1e9 / min(times)


def share_best_kernel() -> str:
    """Gives every OpenBLAS the kernel of NumPy's. Older ones, such as FAISS's, do not know recent
    processors, and would fall back to a kernel that is four times slower."""
    found = (library.get("architecture") for library in threadpool_info())
    kernel = next(filter(None, found), "")
    if kernel:
        # They do not know these names either, which add nothing to f32 and f64.
        recent = kernel in ("Cooperlake", "SapphireRapids")
        os.environ["OPENBLAS_CORETYPE"] = "SkylakeX" if recent else kernel
    return kernel


def shown(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1e3:.3g} ms"


def row(job: Job, peaks: dict[int, float], scaling: bool) -> tuple[str, bool]:
    data = job.data()
    peers = {name: measure(job, name, data) for name in job.peers}
    name = min(peers, key=lambda name: peers[name].seconds)
    peer = peers[name]
    extra = [job.target(peer.result, *data)] if job.target else []
    ours = measure(job, "nearfar", data, *extra)
    if 1 / CLOSE < peer.seconds / ours.seconds / job.must < CLOSE:
        for _ in range(MORE_TURNS):
            peer = min(peer, measure(job, name, data), key=attrgetter("seconds"))
            ours = min(ours, measure(job, "nearfar", data, *extra), key=attrgetter("seconds"))

    ratio, equal = peer.seconds / ours.seconds, job.check(ours.result, peer.result, *data)
    held = max(getattr(part, "nbytes", 0) for part in (data[0], ours.result))
    lean = ours.megabytes <= 3 * held / 2**20 + FIXED_MEGABYTES
    share = job.gigaflops and job.gigaflops / ours.seconds / peaks[max(4, data[0].itemsize)]
    alone = (
        measure(job, "nearfar", data, *extra, threads="1")
        if scaling and ours.seconds > 0.1
        else None
    )
    cells = [
        f"{job.name} | {name} | {shown(peer.seconds)} | {shown(ours.seconds)}",
        f"{ratio:.1f}x" + " (short)" * (ratio < job.must),
        f"{job.must:g}x | {'yes' if equal else 'NO'}",
        f"{peer.megabytes:.0f} / {ours.megabytes:.0f}" + " (over)" * (not lean),
        f"{share:.0%}" if share else "",
        f"{alone.seconds / ours.seconds:.1f}x" if alone else "",
    ]
    return f"| {' | '.join(cells)} |", equal and lean and ratio >= job.must


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="run the jobs whose names match")
    parser.add_argument("--scaling", action="store_true", help="also time long jobs on one thread")
    parser.add_argument("--work", nargs="+", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.work:
        work(JOBS[arguments.work[0]], arguments.work[1], *map(int, arguments.work[2:]))
        return 0

    sets.CACHE.mkdir(parents=True, exist_ok=True)
    peaks = {4: peak_gigaflops("f4"), 8: peak_gigaflops("f8")}
    kernel = share_best_kernel()
    print(f"{os.cpu_count()} cores; OpenBLAS kernel {kernel or 'not in use'}")
    print(f"peak {peaks[4]:.0f} GFLOP/s in f32 and {peaks[8]:.0f} in f64\n")
    print(
        "| job | fastest peer | its time | ours | ratio | must | as good | MB, peer / ours "
        "| of peak | over 1 thread |"
    )
    print("|---|---|--:|--:|--:|--:|---|--:|--:|--:|")
    met = []
    for job in (job for name, job in JOBS.items() if re.search(arguments.pattern, name)):
        line, passed = row(job, peaks, arguments.scaling)
        met.append(passed)
        print(line, flush=True)
    print(f"\n{sum(met)} of {len(met)} jobs meet their ratio and memory, with a result as good")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
