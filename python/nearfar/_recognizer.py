"""A classifier with a gallery that can change without a refit."""

import json
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin

from nearfar import _core, _inputs, _jobs
from nearfar._base import BRIEF_ROWS, Estimator
from nearfar._inputs import Array

# The Python types that a model file can give its labels back in.
LABEL_TYPES: dict[str, Callable[[str], Hashable]] = {
    "int": int,
    "float": float,
    "bool": lambda name: name == "True",
}


class Recognizer(ClassifierMixin, Estimator):
    """Names samples by their nearest neighbours in a learned space.

    Parameters
    ----------
    recipe : str
        The stages to fit. ``"auto"`` picks them by validation, and ``recipe_`` shows its choice.
    k : int
        Neighbours that vote. A tie goes to the class with the nearest member.
    false_accept : float or None
        Refuse probes so that at most this share of strangers is accepted.
    unknown_label : hashable
        What ``predict`` answers for a stranger.
    unlabelled : hashable or None
        The label that marks a training row as having none.
    random_state : int, RandomState or None
        The seed of every random choice. None is 0.
    n_jobs : int or None
        Threads. None takes all cores, or as many as OMP_NUM_THREADS allows.
    verbose : bool
        Print progress to standard error.
    """

    def __init__(
        self,
        recipe: str = "auto",
        *,
        k: int = 1,
        false_accept: float | None = None,
        unknown_label: Hashable = -1,
        unlabelled: Hashable = None,
        random_state: _jobs.RandomState = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.recipe = recipe
        self.k = k
        self.false_accept = false_accept
        self.unknown_label = unknown_label
        self.unlabelled = unlabelled
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: ArrayLike, y: ArrayLike) -> "Recognizer":
        """Learns from the rows of X, or from a stack of pictures, and enrolls them."""
        _jobs.count("k", self.k)
        labels = None if y is None else _inputs.as_labels(y)
        if labels is not None and labels.dtype.kind == "f":
            finite = labels[np.isfinite(labels)]
            if (finite % 1 != 0).any():
                raise ValueError("Unknown label type: y is continuous, and classes are needed")
        self._labels: dict[str, Hashable] = {}
        if labels is not None:
            self._remember(labels, self.unlabelled)
        self._fit(X, labels, self.false_accept)
        return self

    def predict(self, X: ArrayLike) -> Array:
        """Each sample's class, or ``unknown_label`` for a stranger."""
        places, _, accepted = self._rank(X, 1)
        if self.threshold_ is None:
            return self._gallery_classes[places[:, 0]]
        answers = _inputs.label_array([*self._gallery_classes, self.unknown_label])
        return answers[np.where(accepted, places, -1)[:, 0]]

    def rank(self, X: ArrayLike, top: int = 5) -> tuple[Array, Array]:
        """Each sample's ``top`` classes, best first, and the distances to them."""
        places, distances, _ = self._rank(X, _jobs.count("top", top))
        return self._gallery_classes[places], distances

    def verify(self, A: ArrayLike, B: ArrayLike) -> Array:
        """Whether each sample of A is of one class with the same sample of B.

        It needs ``false_accept``; ``pair_distance`` does not.
        """
        distances, threshold = self._compare(A, B)
        if threshold is None:
            raise ValueError("verify needs a threshold. Fit with false_accept")
        return distances <= threshold

    def enroll(self, X: ArrayLike, y: ArrayLike | Hashable) -> "Recognizer":
        """Adds samples to the gallery, without a refit. ``y`` is their labels, or one for all."""
        model, samples = self._fitted(), self._probes(X)
        coded = self._remember([y] * len(samples) if np.ndim(y) == 0 else y)  # type: ignore[arg-type]
        self._adopt(self._run(lambda job: model.enroll(samples, coded, job)))
        return self

    def remove(self, label: Hashable) -> "Recognizer":
        """Takes a class out of the gallery. The projection stays as it was learned."""
        model = self._fitted()
        names = (name for name, known in self._labels.items() if known == label)
        self._adopt(model.remove(next(names, _inputs.label_name(label))))
        return self

    def _recipe(self) -> str:
        return str(self.recipe)

    def _needs_labels(self) -> bool:
        return True

    def _rank(self, X: ArrayLike, top: int) -> list[Array]:
        model, k, sparse = self._fitted(), _jobs.count("k", self.k), _inputs.stays_sparse(X)
        probes = _inputs.matrix(self.transform(X)) if sparse else self._probes(X)
        brief = len(probes) * max(k, top) <= BRIEF_ROWS
        return self._run(lambda job: model.rank(probes, k, top, sparse, job), brief)

    def _remember(self, y: Any, unlabelled: Hashable = None) -> tuple[Array, list[str]]:
        """Notes the label that each name stands for, and returns the labels coded."""
        classes, coded = _inputs.encode(y, unlabelled)
        if self.false_accept is not None and _inputs.label_name(self.unknown_label) in coded[1]:
            raise ValueError(f"{self.unknown_label!r} is both a class and the unknown_label")
        self._labels = dict(zip(coded[1], classes, strict=True)) | self._labels
        return coded

    def _adopt(self, model: _core.Model) -> dict[str, Any]:
        facts = super()._adopt(model)
        self._labels = {name: self._labels[name] for name in facts["labels"] or []}
        self._gallery_classes = _inputs.label_array(self._labels.values())
        sortable = self._gallery_classes.dtype != object
        self.classes_ = np.sort(self._gallery_classes) if sortable else self._gallery_classes
        self.threshold_: float | None = facts["threshold"]
        return facts

    def _label_type(self) -> str | None:
        return {"i": "int", "f": "float", "b": "bool"}.get(self.classes_.dtype.kind)

    @classmethod
    def _of(cls, model: _core.Model) -> "Recognizer":
        facts = json.loads(model.facts())
        summary, names = facts["summary"], facts["labels"] or []
        self = cls(
            summary["recipe"], false_accept=facts["false_accept"], random_state=summary["seed"]
        )
        convert = LABEL_TYPES.get(facts["attributes"].get("label_type"), str)
        try:
            self._labels = {name: convert(name) for name in names}
        except ValueError:
            self._labels = {}
        # The command may since have enrolled a label of another type.
        if [_inputs.label_name(label) for label in self._labels.values()] != names:
            self._labels = {name: name for name in names}
        self._adopt(model)
        return self
