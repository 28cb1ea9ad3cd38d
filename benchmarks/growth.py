"""Times each method on 10,000 to 1,000,000 rows of 128 float32 values, 100 rows to a class; then
compares approximate fits with exact ones on Fashion-MNIST."""

import re
import subprocess
import sys
import time
import warnings
from pathlib import Path

import nearfar
import sets
from compare import resident

STAGES = ["lda", "lsda", "lmmde", "lge_mmc", "mfa", "lfda", "ladp", "lmnn", "nca"]
SIZES = [10_000, 100_000, 1_000_000]


def approximation(model: nearfar.Recipe | nearfar.Recognizer) -> str:
    notes = " ".join(model.notes_)
    recalls = re.findall(r"recall of ([\d.]+\d)", notes)
    return f", recall {min(recalls)}" if recalls else ", sampled" * ("sample of" in notes)


def fit(stage: str, rows: int) -> str:
    """The time, the process's peak memory with its data, and how it approximated."""
    X, y = sets.clusters(rows, 128, rows // 100, dtype="f4")
    Path("/proc/self/clear_refs").write_text("5")
    model, start = nearfar.Recipe(stage), time.perf_counter()
    model.fit(X, y)
    seconds, gibibytes = time.perf_counter() - start, resident("VmHWM") / 1024
    return f"{seconds:.3g} s, {gibibytes:.2f} GiB{approximation(model)}"


def growth(stages: list[str]) -> None:
    print(f"| stage | {' | '.join(f'{rows:,} rows' for rows in SIZES)} |\n|---|--:|--:|--:|")
    for stage in stages:
        commands = ([sys.executable, __file__, "--work", stage, str(rows)] for rows in SIZES)
        cells = [subprocess.check_output(command, text=True).strip() for command in commands]
        print(f"| `{stage}` | {' | '.join(cells)} |", flush=True)


def accuracy(stages: list[str]) -> None:
    X, y = sets.fashion50()
    print("\n| stage | exact | approximate |\n|---|--:|--:|")
    for stage in stages:
        # At this size, the default is exact.
        recipes = (stage, f"{stage}(exact=false)")
        models = (nearfar.Recognizer(recipe).fit(X[:60_000], y[:60_000]) for recipe in recipes)
        cells = [f"{100 * m.score(X[60_000:], y[60_000:]):.2f}{approximation(m)}" for m in models]
        print(f"| `{stage}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    if sys.argv[1:2] == ["--work"]:
        print(fit(sys.argv[2], int(sys.argv[3])))
    else:
        growth(sys.argv[1:] or STAGES)
        accuracy([stage for stage in sys.argv[1:] or STAGES if stage != "lda"])
