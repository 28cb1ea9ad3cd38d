"""Models and data on disk."""

import json
import os
from collections.abc import Sequence
from typing import Literal

import numpy as np
from sklearn.utils import Bunch

from nearfar import _core, _inputs, _jobs
from nearfar._base import Path
from nearfar._recognizer import Recognizer


def load(path: Path) -> Recognizer:
    """Reads a model that Python or the command saved.

    It transforms, and it predicts if it has a gallery or once samples are enrolled. Labels come
    back as text, unless Python saved them as integers, floats or booleans.
    """
    with open(path, "rb") as file:
        content = file.read()
    try:
        return Recognizer._of(_core.Model(content))
    except ValueError as error:
        raise ValueError(f"{os.fspath(path)}: {error}") from None


def read(
    path: Path,
    *,
    label_column: str | int | None = None,
    labels: Path | None = None,
    variable: str | None = None,
    ignore_columns: Sequence[str] = (),
    missing: Literal["refuse", "drop"] = "refuse",
    image_shape: tuple[int, int] | None = None,
    n_jobs: int | None = None,
) -> Bunch:
    """Reads photos, a table or an array as the command does, with the same options.

    ``image_shape`` is (width, height). The result has ``data`` (rows, or for pictures a stack of
    count x height x width), ``target`` (text, or None), ``names`` (paths or ids, or None),
    ``feature_names`` and ``description``.
    """
    if missing not in ("refuse", "drop"):
        raise ValueError(f"missing is {missing!r}, but must be 'refuse' or 'drop'")
    os.stat(path)  # A missing file raises what it does everywhere in Python.
    options = {
        "label_column": None if label_column is None else str(label_column),
        "labels": None if labels is None else os.fspath(labels),
        "variable": variable,
        "ignore_columns": [ignore_columns]
        if isinstance(ignore_columns, str)
        else [*ignore_columns],
        "missing": missing,
        "image_shape": image_shape,
    }
    data, classes, names, text = _jobs.run(
        lambda job: _core.read(path, json.dumps(options), job), n_jobs=n_jobs
    )
    facts = json.loads(text)
    if image := facts["layout"]["image"]:
        order: Literal["C", "F"] = "F" if image["column_major"] else "C"
        data = np.reshape(data, (len(data), image["height"], image["width"]), order=order)
    return Bunch(
        data=data,
        target=None if facts["labels"] is None else _target(facts["labels"], classes.ravel()),
        names=names,
        feature_names=facts["layout"]["columns"],
        description=facts["description"],
    )


def _target(names: list[str], classes: _inputs.Array) -> _inputs.Array:
    """The class -1, a missing label, takes the None at the end."""
    return _inputs.label_array([*names, None] if (classes < 0).any() else names)[classes]
