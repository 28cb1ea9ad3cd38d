"""Exact nearest neighbours."""

from numpy.typing import ArrayLike

from nearfar import _core, _inputs, _jobs
from nearfar._base import BRIEF_ROWS
from nearfar._inputs import Array


def neighbors(
    gallery: ArrayLike, queries: ArrayLike, k: int = 1, *, n_jobs: int | None = None
) -> tuple[Array, Array]:
    """The Euclidean distances and gallery rows of each query's ``k`` nearest, nearest first.

    The search is exact in double precision, and equal distances go to the lower row.
    """
    rows, probes, k = _inputs.matrix(gallery), _inputs.matrix(queries), _jobs.count("k", k)
    distances, indices = _jobs.run(
        lambda job: _core.neighbors(rows, probes, k, job),
        brief=rows.size * len(probes) < 10**10,
        n_jobs=n_jobs,
    )
    return distances, indices


class NeighborIndex:
    """A copy of a gallery, prepared once for many calls of what `neighbors` does."""

    def __init__(self, gallery: ArrayLike, *, n_jobs: int | None = None) -> None:
        rows, self.n_jobs = _inputs.matrix(gallery), n_jobs
        self._index = _jobs.run(lambda job: _core.Index(rows, job), n_jobs=n_jobs)

    def search(self, queries: ArrayLike, k: int = 1) -> tuple[Array, Array]:
        """The Euclidean distances and gallery rows of each query's ``k`` nearest, nearest first."""
        probes, k = _inputs.matrix(queries), _jobs.count("k", k)
        distances, indices = _jobs.run(
            lambda job: self._index.search(probes, k, job),
            brief=len(probes) <= BRIEF_ROWS,
            n_jobs=self.n_jobs,
        )
        return distances, indices
