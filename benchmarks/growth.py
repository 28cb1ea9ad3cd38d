"""Times each method on 10,000 to 1,000,000 rows of 128 float32 values, 100 rows to a class."""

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


def fit(stage: str, rows: int) -> str:
    """The time, the process's peak memory with its data, and the recall if it approximated."""
    X, y = sets.clusters(rows, 128, rows // 100, dtype="f4")
    Path("/proc/self/clear_refs").write_text("5")
    model, start = nearfar.Recipe(stage), time.perf_counter()
    warnings.simplefilter("ignore")
    notes = " ".join(model.fit(X, y).notes_)
    cell = f"{time.perf_counter() - start:.3g} s, {resident('VmHWM') / 1024:.2f} GiB"
    recalls = re.findall(r"recall of ([\d.]+\d)", notes)
    return cell + (f", recall {min(recalls)}" if recalls else ", sampled" * ("sample of" in notes))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--work"]:
        print(fit(sys.argv[2], int(sys.argv[3])))
        sys.exit()
    print(f"| stage | {' | '.join(f'{rows:,} rows' for rows in SIZES)} |\n|---|--:|--:|--:|")
    for stage in sys.argv[1:] or STAGES:
        commands = ([sys.executable, __file__, "--work", stage, str(rows)] for rows in SIZES)
        cells = [subprocess.check_output(command, text=True).strip() for command in commands]
        print(f"| `{stage}` | {' | '.join(cells)} |", flush=True)
