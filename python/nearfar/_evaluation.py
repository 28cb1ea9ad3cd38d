"""Compares recipes on the same splits."""

import json
import numbers
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nearfar import _core, _inputs, _jobs
from nearfar._base import Estimator, Path

FRAME_COLUMNS = ("recipe", "train_per_class", "accuracy", "std", "dimension")


class Evaluation(Sequence[dict[str, Any]]):
    """What `evaluate` found. It prints as a table, and draws itself in a notebook.

    It is a sequence of flat rows, so ``pandas.DataFrame(evaluation)`` works. ``results`` holds
    everything that ``nearfar evaluate --json`` prints, and ``notes`` its caveats.
    """

    def __init__(
        self,
        found: _core.Evaluation,
        source: tuple[_inputs.Array, _core.Data],
        call: str,
        seed: int,
    ) -> None:
        whole = json.loads(found.json())
        self.results: list[dict[str, Any]] = whole["results"]
        self.notes: list[str] = whole["notes"]
        self.duplicates: list[list[int]] = whole["duplicates"]
        self._found, self._source, self._call, self._seed = found, source, call, seed

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row for each recipe and training size."""
        import pandas

        return pandas.DataFrame(list(self))

    def report(self, folder: Path) -> None:
        """Writes the page and its parts, as ``--report`` does."""
        _jobs.run(
            lambda job: self._found.write(folder, self._call, *self._source, job=job),
            random_state=self._seed,
        )

    def __len__(self) -> int:
        return len(self.results)

    def __getitem__(self, place: Any) -> Any:
        return [_flat(result) for result in self.results][place]

    def __repr__(self) -> str:
        return self._found.text()

    def _repr_html_(self) -> str:
        return _jobs.run(lambda job: self._found.html(*self._source, job=job))


def _flat(result: dict[str, Any]) -> dict[str, Any]:
    best, versus_raw = result["best_on_test"] or {}, result["versus_raw"] or {}
    return {
        **{name: result[name] for name in FRAME_COLUMNS},
        "versus_raw": versus_raw.get("difference"),
        "p_value": versus_raw.get("p_value"),
        "best_on_test": best.get("accuracy"),
        "best_on_test_dimension": best.get("dimension"),
        "training_error": result["training_error"],
        "fit_seconds": result["fit_seconds"],
        "failures": len(result["failures"]),
    }


def evaluate(
    X: ArrayLike,
    y: ArrayLike,
    recipes: str | Estimator | Iterable[str | Estimator] | None = None,
    *,
    train_per_class: int | Iterable[int] | None = None,
    splits: int | Iterable[tuple[ArrayLike, ArrayLike]] | None = None,
    first: bool = False,
    folds: int | None = None,
    unseen_classes: int | None = None,
    k: int = 1,
    strangers: int | None = None,
    false_accept: float | None = None,
    recognition: bool = True,
    graphs: _inputs.GraphMaker | None = None,
    unlabelled: Hashable = None,
    random_state: _jobs.RandomState = None,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> Evaluation:
    """Fits each recipe on the training rows of each split, and scores it on the rest.

    The arguments are those of ``nearfar evaluate``; with none about splits, it takes 5 stratified
    folds. ``splits`` may also be pairs of training and test rows. ``recognition=False`` skips ranks
    and the ROC, and ``graphs`` is as in `Recipe`. ``raw`` is always among the results.
    """
    listed = [recipes] if isinstance(recipes, str | Estimator) else recipes
    texts = [
        recipe._recipe() if isinstance(recipe, Estimator) else str(recipe)
        for recipe in (_core.DEFAULT_RECIPES if listed is None else listed)
    ]
    sizes = list(train_per_class) if isinstance(train_per_class, Iterable) else [train_per_class]
    given = None
    if splits is not None and not isinstance(splits, numbers.Number):
        if train_per_class is not None or first or folds or unseen_classes:
            raise ValueError("given splits cannot be combined with another option about splits")
        given = [tuple(_rows(side) for side in split) for split in splits]  # type: ignore[union-attr]
    counts = {"splits": None if given else splits, "folds": folds, "k": k}
    counts |= {"unseen_classes": unseen_classes, "strangers": strangers}
    request: dict[str, Any] = {
        "recipes": texts,
        "train_per_class": [_jobs.count("train_per_class", n) for n in sizes if n is not None],
        "first": first,
        "false_accept": false_accept,
        **{name: n if n is None else _jobs.count(name, n) for name, n in counts.items()},
    }
    call = ", ".join(f"{name}={value!r}" for name, value in request.items() if value)
    request |= {"given": given, "recognition": recognition}

    if graphs is not None and not callable(graphs):
        raise ValueError(
            "graphs must be a function, so that each split's are made without its test rows"
        )
    rows, image = _inputs.flatten_pictures(X)
    maker = None if graphs is None else _inputs.link_maker(graphs)
    source = (
        _inputs.matrix(rows),
        _core.Data(_inputs.encode(y, unlabelled)[1], None, image, graphs=maker),
    )
    seed = _jobs.seed(random_state)
    found = _jobs.run(
        lambda job: _core.Evaluation(*source, request, job),
        random_state=seed,
        n_jobs=n_jobs,
        verbose=verbose,
    )
    return Evaluation(found, source, f"nearfar.evaluate(X, y, {call})", seed)


def _rows(side: ArrayLike) -> list[int]:
    rows = np.asarray(side)
    if rows.dtype == bool:
        rows = np.flatnonzero(rows)
    return [_jobs.count("a row of a split", row, 0) for row in rows.ravel().tolist()]
