"""Turns what users pass into what the core takes. Nothing here changes its input."""

import math
import re
from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array, column_or_1d

Array = NDArray[Any]
GraphMaker = Callable[[Array, Array], tuple[Any, Any]]

NATIVE = (np.dtype(np.float64), np.dtype(np.float32), np.dtype(np.uint8))

# A sparse matrix of up to this many values is made dense, and none of more than the second.
SMALL_WHEN_DENSE = 2**24
MOST_DENSE = 2**29

# The core finds values that are not finite, and names their row and column.
CHECKS: dict[str, Any] = {"dtype": NATIVE, "accept_sparse": "csr", "ensure_all_finite": False}


def is_plain(X: Any) -> bool:
    """Whether scikit-learn's checks, which cost more than a small job, would find nothing."""
    return type(X) is np.ndarray and X.ndim == 2 and X.size > 0 and X.dtype in NATIVE


def stays_sparse(X: Any) -> bool:
    return scipy.sparse.issparse(X) and math.prod(X.shape) > SMALL_WHEN_DENSE


def sparse_parts(X: Any) -> tuple[Array, Array, Array, int]:
    """A checked matrix in compressed rows, as the core takes it."""
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return X.indptr.astype(np.int64), X.indices.astype(np.uint32), X.data.astype(float), X.shape[1]


def contiguous(X: Any) -> Array:
    """A checked matrix as an aligned C array; the same memory if it already is one."""
    if type(X) is np.ndarray and X.flags.c_contiguous and X.flags.aligned:
        return X
    if scipy.sparse.issparse(X) and math.prod(X.shape) > MOST_DENSE:
        raise ValueError(
            f"a sparse matrix of {X.shape[0]} x {X.shape[1]} is too large to make dense. "
            "Start the recipe with pca(n_components=...) or lda, which keep it sparse"
        )
    return np.require(np.asarray(X.toarray() if scipy.sparse.issparse(X) else X), None, ["C", "A"])


def matrix(X: ArrayLike) -> Array:
    return contiguous(X if is_plain(X) else check_array(X, **CHECKS))


def flatten_pictures(X: Any, column_major: bool = False) -> tuple[Any, tuple[int, int] | None]:
    """A stack of pictures as rows, with their width and height. Anything else passes through."""
    if isinstance(X, list | tuple) and X and np.ndim(X[0]) == 2:
        X = np.asarray(X)
    if isinstance(X, np.ndarray) and X.ndim == 4:
        raise ValueError(
            "pictures must be grey, as count x height x width. nearfar.read makes them so"
        )
    if not isinstance(X, np.ndarray) or X.ndim != 3:
        return X, None
    count, height, width = X.shape
    rows = X.transpose(0, 2, 1) if column_major else X
    return rows.reshape(count, height * width), (width, height)


def label_name(label: Hashable) -> str:
    """A label as the core and the model file know it."""
    if isinstance(label, float | np.floating) and label.is_integer():
        return str(int(label))
    return str(label)


def label_array(labels: Iterable[Hashable]) -> Array:
    """Labels in an array of their own type if they share one, and otherwise as objects."""
    labels = [label.item() if isinstance(label, np.generic) else label for label in labels]
    if {type(label) for label in labels} in ({bool}, {int}, {float}, {str}):
        return np.array(labels)
    return np.fromiter(labels, dtype=object, count=len(labels))


def as_labels(y: Any) -> Array:
    if isinstance(y, list | tuple) and y and isinstance(y[0], Hashable):
        return label_array(y)
    labels = np.asarray(y)
    return labels if labels.ndim == 1 else column_or_1d(labels, warn=True)


def encode(y: Any, unlabelled: Hashable = None) -> tuple[Array, tuple[Array, list[str]]]:
    """The classes, then each label's place among them (-1 if unlabelled) with their names."""
    labels = as_labels(y)
    if labels.dtype == object:
        places: dict[Hashable, int] = {}
        codes = np.array([places.setdefault(label, len(places)) for label in labels], np.int64)
        classes = np.fromiter(places, dtype=object, count=len(places))
    else:
        classes, codes = np.unique(labels, return_inverse=True)

    names = [label_name(label) for label in classes]
    kept = np.array([unlabelled is None or name != label_name(unlabelled) for name in names], bool)
    for place in np.flatnonzero(kept):
        label = classes[place]
        if not isinstance(label, str) and names[place] in ("None", "nan", "inf", "-inf", "<NA>"):
            raise ValueError(
                f"y[{np.argmax(codes == place)}] is {label}, which is no label. Remove the row, "
                "or give such rows one value and pass that as unlabelled"
            )
    if not kept.all():
        codes = np.where(kept[codes], np.cumsum(kept)[codes] - 1, -1)
        classes, names = (
            classes[kept],
            [name for name, keep in zip(names, kept, strict=True) if keep],
        )
    if len(set(names)) < len(names):
        names = [repr(label) for label in classes]
    return classes, (np.ascontiguousarray(codes, np.int64), names)


def format_value(name: str, value: Any) -> str:
    """A parameter's value as a recipe writes it."""
    if isinstance(value, list | tuple | range | np.ndarray):
        return f"[{','.join(format_value(name, item) for item in value)}]"
    text = "auto" if value is None else str(value).lower()
    if not re.fullmatch(r"[\w.+-]+", text):
        raise ValueError(f"{name} is {value!r}, which is not a number, a flag or a word")
    return text


def triples(name: str, rows: ArrayLike) -> Array:
    table = np.asarray(rows)
    if table.ndim != 2 or table.shape[1] != 3 or table.dtype.kind not in "iu":
        raise ValueError(f"{name} must be rows of three integers")
    if (table[:, : 2 if name == "pairs" else 3] < 0).any():
        raise ValueError(f"{name} name a negative row")
    return table


def link_maker(graphs: GraphMaker | tuple[Any, Any]) -> Callable[[Array, Array], Any]:
    """Wraps a user's graphs, or function for them, as one that gives (row, row, weight) links."""

    def make(X: Array, y: Array) -> Any:
        links = []
        for graph in graphs(X, y.ravel()) if callable(graphs) else graphs:
            graph = scipy.sparse.coo_array(graph, dtype=float)
            if graph.shape != (len(X), len(X)):
                raise ValueError(f"a graph's shape is {graph.shape}, but there are {len(X)} rows")
            columns = (graph.row.tolist(), graph.col.tolist(), graph.data.tolist())
            links.append(list(zip(*columns, strict=True)))
        return tuple(links)

    return make
