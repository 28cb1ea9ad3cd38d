"""Times every stage, reader and command through Rust, the command and Python, in milliseconds.

The command's time is its whole process: it also reads the data and writes the result.
"""

import json
import subprocess
import tempfile
import timeit
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import files
import nearfar
import sets
from nearfar import _core

RELEASE = Path(__file__).parent.parent / "target" / "release"
PICTURE_STAGES = ["resize(width=23)", "illumination", "hog", "lbp", "flip", "two_sided(lda)"]
WRAPPERS = ["alternate(lsda,lmnn)", "tune(lge_mmc)"]
TABLES: dict[str, Callable[[], sets.Labelled]] = {
    "150x4": partial(sets.clusters, 150, 4, 3),
    "deep features": partial(sets.matlab, "amazon_googlenet"),
    "letter 5,000x16": lambda: (sets.letter()[0][:5000], sets.letter()[1][:5000]),
}

# A call's name, its arguments for the command, and its Python form.
Call = tuple[str, list[Any], Callable[[], Any]]


def best(call: Callable[[], Any]) -> float:
    times = [timeit.timeit(call, number=1)]
    while sum(times) < 0.15:
        times.append(timeit.timeit(call, number=1))
    return min(times)


def command(*arguments: Any) -> None:
    subprocess.run([RELEASE / "nearfar", *arguments], check=True, capture_output=True)


def table_stages() -> list[str]:
    others = {recipe.split("(")[0] for recipe in PICTURE_STAGES + WRAPPERS} | {"graphs"}
    names = (stage["name"] for stage in json.loads(_core.stages()))
    return [name for name in names if name not in others] + WRAPPERS


def fits(path: Path, recipes: list[str], folder: Path) -> Iterator[Call]:
    data = nearfar.read(path)
    for recipe in recipes:
        fit = partial(nearfar.Recognizer(recipe).fit, data.data, data.target)
        yield f"fit:{recipe}", ["fit", path, "-r", recipe, "-o", folder / "model"], fit


def uses(path: Path, folder: Path) -> Iterator[Call]:
    """What follows a fit of `lda`."""
    data, saved = nearfar.read(path), folder / "model"
    X, y, one = (
        data.data,
        data.target,
        files.save(folder / "one.npz", data.data[:1], data.target[:1]),
    )
    model = nearfar.Recognizer("lda").fit(X, y)
    yield from fits(path, ["lda"], folder)
    yield (
        "transform",
        ["transform", saved, path, "-o", folder / "out.npy"],
        lambda: model.transform(X),
    )
    yield "predict", ["predict", saved, path], lambda: model.predict(X)
    yield "predict one", ["predict", saved, one], lambda: model.predict(X[:1])
    yield "verify", ["verify", saved, one, one], lambda: model.pair_distance([[X[0], X[0]]])
    yield "enroll", ["enroll", saved, one, "--label", "new"], lambda: model.enroll(X[:1], "new")
    yield (
        "export",
        ["export", saved, "-o", folder / "out.onnx"],
        lambda: model.export(folder / "out.onnx"),
    )
    evaluate = partial(nearfar.evaluate, X, y, ["lda"], folds=5)
    yield "evaluate:lda", ["evaluate", path, "-r", "lda", "--folds", "5"], evaluate


def show(name: str, path: Path, calls: list[Call]) -> None:
    timer: list[Any] = [RELEASE / "examples" / "time", path, *(call[0] for call in calls)]
    in_rust = subprocess.check_output(timer, text=True).split()
    for (call, arguments, in_python), rust in zip(calls, in_rust, strict=True):
        seconds = [float(rust), best(partial(command, *arguments)), best(in_python)]
        print(f"| {name} | {call} | {' | '.join(f'{1e3 * s:.2f}' for s in seconds)} |", flush=True)


def main(folder: Path) -> None:
    print("| data | call | Rust | command | Python |\n|---|---|--:|--:|--:|")
    for name, load in TABLES.items():
        path = files.save(folder / "table.npz", *load())
        show(name, path, [*fits(path, table_stages(), folder), *uses(path, folder)])
    photos = sets.folder() / "orl"
    show(
        "ORL photos",
        photos,
        [
            ("read", ["inspect", photos], partial(nearfar.read, photos)),
            *fits(photos, [*PICTURE_STAGES, "auto"], folder),
        ],
    )
    for suffix in files.WRITERS:
        path = files.save(folder / f"Isolet{suffix}", *sets.matlab("Isolet"))
        show(path.name, path, [("read", ["inspect", path], partial(nearfar.read, path))])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
