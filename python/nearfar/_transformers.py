"""Transformers: any recipe, and the base of the class that each stage has."""

import warnings
from collections.abc import Hashable
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.metaestimators import available_if

from nearfar import _core, _inputs
from nearfar._base import Estimator
from nearfar._jobs import RandomState

AnyTransformer = TypeVar("AnyTransformer", bound="Transformer")
AnyStage = TypeVar("AnyStage", bound="Stage")


def optional_labels(y: Any) -> Any:
    """Labels for a stage that can do without; a regression's targets are none."""
    labels = None if y is None else np.asarray(y, dtype=getattr(y, "dtype", object))
    if labels is None or labels.ndim != 1:
        return None
    labels = _inputs.as_labels(y)
    return None if labels.dtype.kind == "f" and (labels % 1 != 0).any() else labels


class Transformer(Estimator):
    """An estimator without a gallery, which may therefore learn a batch at a time."""

    def _streams(self) -> bool:
        try:
            return _core.abilities(self._recipe())[1]
        except ValueError:
            return False

    @available_if(_streams)
    def partial_fit(
        self: AnyTransformer, X: ArrayLike, y: ArrayLike | None = None
    ) -> AnyTransformer:
        """Learns from one more batch, as `fit` would from all batches so far.

        Only ``standardize``, ``pca``, ``lda``, ``mmc`` and ``rca`` can. Until the batches hold
        enough to learn from, such as two classes, the estimator stays unfitted. Beyond 1,500 rows,
        give ``mmc`` its ``n_components``, or it validates them on another sample than `fit` would.
        """
        fitted, earlier = self.__sklearn_is_fitted__(), vars(self).get("_tally")
        X, data = self._data(X, y if self._needs_labels() else None, not (fitted or earlier))
        if fitted and not earlier:
            warnings.warn("partial_fit starts afresh: it does not add to a fit", stacklevel=2)
        samples, before = _inputs.contiguous(X), earlier or _core.Tally(None)
        self._tally = tally = self._run(lambda job: before.add(samples, data, job))
        self.__dict__.pop("_model", None)
        try:
            self._adopt(self._run(lambda job: tally.fit(self._recipe(), job)))
        except ValueError as error:
            if not any(cause in str(error) for cause in ("one class", "1 sample", "are the same")):
                raise
            self._unready = str(error)
        return self


class Stage(Transformer):
    """One stage, with its parameters as the constructor's arguments."""

    _stage: ClassVar[str]
    _supervised: ClassVar[bool]
    _defaults: ClassVar[dict[str, Any]]

    def _recipe(self) -> str:
        values = ((name, getattr(self, name), default) for name, default in self._defaults.items())
        arguments = ",".join(
            f"{name}={_inputs.format_value(name, value)}"
            for name, value, default in values
            if type(value) is not type(default) or value != default
        )
        return f"{self._stage}({arguments})" if arguments else self._stage

    def _needs_labels(self) -> bool:
        return self._supervised

    def fit(self: AnyStage, X: ArrayLike, y: ArrayLike | None = None) -> AnyStage:
        """Learns from the rows of X. A stage that needs no labels uses y only for its dimension."""
        self._fit(X, y if self._supervised else optional_labels(y))
        return self


class Recipe(Transformer):
    """A chain of stages as a scikit-learn transformer.

    Parameters
    ----------
    recipe : str
        Such as ``"pca(energy=0.98)+lsda+lmnn"``. A range or list in it is tuned by validation.
    graphs : callable or None
        For the stage ``graphs``: a function from the training rows and their class numbers to an
        intrinsic and a penalty graph, as sparse or dense square matrices.
    unlabelled : hashable or None
        The label, such as -1, that marks a row as having none.
    random_state : int, RandomState or None
        The seed of every random choice. None is 0.
    n_jobs : int or None
        Threads. None takes all cores, or as many as OMP_NUM_THREADS allows.
    verbose : bool
        Print progress to standard error.
    """

    def __init__(
        self,
        recipe: str = "lda",
        *,
        graphs: _inputs.GraphMaker | None = None,
        unlabelled: Hashable = None,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.recipe = recipe
        self.graphs = graphs
        self.unlabelled = unlabelled
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _recipe(self) -> str:
        return str(self.recipe)

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        *,
        pairs: ArrayLike | None = None,
        triplets: ArrayLike | None = None,
        graphs: tuple[Any, Any] | None = None,
    ) -> "Recipe":
        """Learns from the rows of X, or from a stack of pictures (count x height x width).

        ``pairs`` are rows of (i, j, same) for the stage ``pairs``, with same above 0 for one class.
        ``triplets`` are rows of (i, near, far) for the stage ``triplets``. ``graphs`` are an
        intrinsic and a penalty graph on these very rows, in place of a function that makes them.
        """
        hints: dict[str, Any] = {}
        if pairs is not None:
            hints["pairs"] = [(i, j, s > 0) for i, j, s in _inputs.triples("pairs", pairs).tolist()]
        if triplets is not None:
            hints["triplets"] = _inputs.triples("triplets", triplets).tolist()
        if (source := graphs or self.graphs) is not None:
            hints["graphs"] = _inputs.link_maker(source)
        self._fit(X, y if self._needs_labels() else optional_labels(y), **hints)
        return self
