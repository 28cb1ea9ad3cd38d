"""Runs a call of the core with a seed, a number of threads, progress and Ctrl-C."""

import functools
import numbers
import os
import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar

import joblib
import numpy as np

from nearfar import _core

Result = TypeVar("Result")
RandomState = int | np.random.RandomState | None

MOST_THREADS = 1024


def run(
    call: Callable[[_core.Job], Result],
    *,
    brief: bool = False,
    random_state: RandomState = 0,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> Result:
    """Unless the call is brief, it runs on another thread, so that this one can take Ctrl-C."""
    job = _core.Job(seed(random_state), _threads(n_jobs), _report if verbose else None)
    if brief:
        return call(job)

    results: list[Result] = []
    errors: list[BaseException] = []
    done = threading.Event()

    def work() -> None:
        try:
            results.append(call(job))
        except BaseException as error:
            errors.append(error)
        done.set()

    try:
        threading.Thread(target=work, name="nearfar", daemon=True).start()
        # On Windows, only a wait that times out lets a signal through.
        while not done.wait(0.1):
            pass
    finally:
        job.cancel()
    if errors:
        raise errors.pop()
    return results[0]


def count(name: str, value: Any, least: int = 1) -> int:
    """A whole number, or a ValueError that names the argument."""
    if not isinstance(value, numbers.Integral) or not least <= int(value) < 2**63:
        raise ValueError(f"{name} is {value!r}, but must be a whole number from {least} up")
    return int(value)


def seed(random_state: RandomState) -> int:
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    return 0 if random_state is None else count("random_state", random_state, 0)


@functools.cache
def _cores() -> int:
    return int(joblib.cpu_count())


def _threads(n_jobs: int | None) -> int:
    if n_jobs is None:
        # joblib and Dask set this in their workers, so that they share the cores.
        limit = os.environ.get("OMP_NUM_THREADS", "")
        return min(int(limit), _cores()) if limit.isdecimal() and int(limit) else _cores()
    if not isinstance(n_jobs, numbers.Integral) or n_jobs == 0 or n_jobs > MOST_THREADS:
        raise ValueError(f"n_jobs is {n_jobs!r}, but must be None, negative or 1 to {MOST_THREADS}")
    return int(n_jobs if n_jobs > 0 else max(1, _cores() + 1 + n_jobs))


def _report(task: str, done: int, total: int) -> None:
    print(f"[nearfar] {task}: {done} of {total}", file=sys.stderr, flush=True)
