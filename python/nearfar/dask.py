"""Fits, transforms and searches Dask arrays. Install it with ``pip install nearfar[dask]``.

Dask does all scheduling, transfer and recovery. This process holds the labels and the neighbour
lists, and a task at most two blocks of rows.
"""

from collections.abc import Callable
from typing import Any

import dask.array
import numpy as np
from dask.base import compute
from dask.delayed import delayed
from numpy.typing import ArrayLike

from nearfar import _core, _inputs, _jobs
from nearfar._base import Estimator
from nearfar._inputs import Array
from nearfar._transformers import Recipe

__all__ = ["fit", "neighbors", "transform"]

Group = list[tuple[Array, bytes]]


def fit(recipe: str, X: Any, y: Any = None, *, random_state: _jobs.RandomState = None) -> Recipe:
    """Learns from the rows of a Dask array what one machine would, without a gallery."""
    model, remote = Recipe(recipe, random_state=random_state), _remote([X])
    labels = np.asarray(y) if hasattr(y, "compute") else y
    data = _core.Data(None if y is None else _inputs.encode(labels)[1], None, None)
    model._adopt(model._run(lambda job: _core.cluster_fit(recipe, remote, data, job)))
    model._tell_notes()
    return model


def transform(model: Estimator, X: Any) -> Any:
    """The rows in the model's space, as a Dask array that is not yet computed."""
    rows, fitted = _whole_rows(X), model._fitted()
    dtype = np.float32 if rows.dtype == np.float32 else np.float64
    chunks = (rows.chunks[0], (model.n_components_,))
    return rows.map_blocks(_transform, fitted, chunks=chunks, meta=np.empty((0, 0), dtype))


def neighbors(gallery: Any, queries: Any, k: int = 1) -> tuple[Array, Array]:
    """As `nearfar.neighbors`, exactly, for Dask arrays."""
    gallery, queries, k = _whole_rows(gallery), _whole_rows(queries), _jobs.count("k", k)
    if gallery.shape[1] != queries.shape[1]:
        ours, theirs = gallery.shape[1], queries.shape[1]
        raise ValueError(f"the gallery has {ours} features, but the queries have {theirs}")
    remote = _remote([gallery, queries])
    distances, rows = _jobs.run(
        lambda job: _core.cluster_neighbors(remote, gallery.numblocks[0], k, job)
    )
    return distances, rows


def _whole_rows(X: Any) -> Any:
    array = dask.array.asarray(X)
    if array.ndim != 2:
        raise ValueError(f"the array has {array.ndim} dimensions, and needs two")
    if np.isnan(array.shape).any():
        array = array.copy().compute_chunk_sizes()
    return array.rechunk({1: -1})


def _remote(arrays: list[Any]) -> tuple[list[int], Callable[[list[Group]], list[bytes]]]:
    """The blocks of the arrays, one after another, as the core's cluster."""
    arrays = [_whole_rows(array) for array in arrays]
    blocks = [block for array in arrays for block in array.to_delayed().ravel()]
    sizes = [int(size) for array in arrays for size in array.chunks[0]]
    ends = np.cumsum(sizes)

    def job(rows: Array, task: bytes) -> Any:
        owners = np.searchsorted(ends, rows, side="right")
        parts = []
        for owner in np.unique(owners):
            places = rows[owners == owner] - (ends[owner] - sizes[owner])
            whole = np.array_equal(places, np.arange(sizes[owner]))
            parts.append(blocks[owner] if whole else delayed(np.take)(blocks[owner], places, 0))
        return delayed(_run)(task, np.argsort(np.argsort(owners, kind="stable")), *parts)

    def merged(results: list[Any]) -> Any:
        # A fixed tree, so that rounding does not depend on which worker finishes first.
        half = len(results) // 2
        return (
            delayed(_merge)(merged(results[:half]), merged(results[half:])) if half else results[0]
        )

    def run(groups: list[Group]) -> list[bytes]:
        return list(compute(*(merged([job(*pair) for pair in group]) for group in groups)))

    return sizes, run


def _run(task: bytes, order: Array, *parts: ArrayLike) -> bytes:
    rows = _inputs.matrix(np.concatenate(parts)[order])
    return _jobs.run(lambda job: _core.run_task(task, rows, job), brief=True)


def _merge(first: bytes, second: bytes) -> bytes:
    return _jobs.run(lambda job: _core.merge_results(first, second, job), brief=True)


def _transform(block: Array, model: _core.Model) -> Array:
    rows = _inputs.matrix(block) if len(block) else np.ascontiguousarray(block, float)
    return _jobs.run(lambda job: model.transform(rows, job), brief=True)
