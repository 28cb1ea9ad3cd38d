"""A paper's whole table: 8 methods on 250 splits of ORL, scored at every dimension up to 50."""

import multiprocessing
from typing import Any

import numpy as np
import sets
from sets import Array
from sides import Call

SHRUNK = ["lda", "lpp", "mfa", "lsda"]
METHODS = ["pca", "mmc", "lmmde", "lge_mmc", *SHRUNK]
Split = tuple[Array, Array]


def data() -> tuple[Array, Array, list[list[Split]]]:
    import nearfar

    photos = nearfar.read(sets.folder() / "orl", image_shape=(46, 56))
    random, rows = np.random.default_rng(0), np.arange(400).reshape(40, 10)

    def split(size: int) -> Split:
        shuffled = random.permuted(rows, axis=1)
        return np.sort(shuffled[:, :size].ravel()), np.sort(shuffled[:, size:].ravel())

    splits = [[split(size) for _ in range(50)] for size in range(2, 7)]
    return photos.data.reshape(400, -1).astype(float), np.arange(400) // 10, splits


def ours(X: Array, y: Array, splits: list[list[Split]]) -> Call:
    from nearfar import evaluate

    recipes = [
        f"pca(energy=0.95)+{name}(n_components=50{',shrinkage=0.1' * (name in SHRUNK)})"
        for name in METHODS
    ]

    def best_on_test(own: list[Split]) -> list[float]:
        results = evaluate(X, y, recipes, splits=own, recognition=False).results
        return [max(row["by_dimension"]) for row in results[1:]]

    return lambda: np.array([best_on_test(own) for own in splits])


shared: list[Any] = []


def curves(split: Split) -> list[Array]:
    import reference
    from threadpoolctl import threadpool_limits

    (X, y), (train, test), found = shared, split, []
    with threadpool_limits(1):
        z = (X - X[train].mean(0)) @ reference.pca(X[train], 0.95)
        for name in METHODS:
            arguments = (z[train], y[train], *[0.1] * (name in SHRUNK))
            embedded = (z if name == "pca" else z @ getattr(reference, name)(*arguments))[:, :50]
            curve = reference.accuracy_by_dimension(
                embedded[train], y[train], embedded[test], y[test]
            )
            found.append(np.pad(curve, (0, 50 - len(curve)), "edge"))
    return found


def dense(X: Array, y: Array, splits: list[list[Split]]) -> Call:
    shared[:] = X, y

    def table() -> Array:
        with multiprocessing.get_context("fork").Pool() as pool:
            return np.array([np.mean(pool.map(curves, own), 0).max(1) for own in splits])

    return table
