"""What a benchmark job is, and the checks that two sides did the same work."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import scipy.linalg
from sets import Array

# A side takes the job's data and, untimed, prepares a call. Only that call is timed.
Side = Callable[..., Callable[[], Any]]


@dataclass
class Job:
    name: str
    data: Callable[[], tuple[Any, ...]]
    ours: Side
    peers: dict[str, Side]
    # Takes our result, a peer's and the data, and says whether ours is equal or better.
    check: Callable[..., bool]
    must: float = 1.0
    # Multiplications and additions of the plain algorithm's main product, in billions.
    gigaflops: float = 0.0
    # Turns a timed call's result into what the check takes, untimed.
    digest: Callable[..., Any] = field(default=lambda result, *_: result)
    # Finds, from a peer's result and the data, one more argument for our side.
    target: Callable[..., Any] | None = None


def same_neighbours(ours: Array, theirs: Array, gallery: Array, queries: Array) -> bool:
    """None of our neighbours is farther than the peer's of the same rank."""

    def distances(rows: Array) -> Array:
        return np.sort(
            [
                ((gallery[r].astype(float) - q) ** 2).sum(1)
                for r, q in zip(rows, queries, strict=True)
            ],
            1,
        )

    return bool((distances(ours) <= distances(theirs) * (1 + 1e-12)).all())


def same_subspace(ours: Array, theirs: Array, *_: Any) -> bool:
    """Rows are directions. Single-precision peers are good to a few thousandths of a radian."""
    return ours.shape == theirs.shape and bool(
        scipy.linalg.subspace_angles(ours.T, theirs.T.astype(float)).max() < 0.02
    )


def nearest_accuracy(
    components: Array, X: Array, y: Array, probes: Array, truth: Array, k: int = 1
) -> float:
    from sklearn.neighbors import KNeighborsClassifier

    fitted = KNeighborsClassifier(k).fit(X @ components.T, y)
    return float(fitted.score(probes @ components.T, truth))


def as_accurate(ours: Array, theirs: Array, *data: Array) -> bool:
    """On held-out rows, to within one standard error of that accuracy."""
    X, y, probes, truth = data[:4]
    first, second = (nearest_accuracy(side, X, y, probes, truth) for side in (ours, theirs))
    return bool(first >= second - np.sqrt(second * (1 - second) / len(truth)))
