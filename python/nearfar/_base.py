"""What every estimator shares: a fitted model of the core, seen as scikit-learn expects."""

import json
import re
import sys
import warnings
from collections.abc import Callable, Hashable
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from nearfar import _core, _inputs, _jobs
from nearfar._inputs import Array

Path = str | PathLike[str]

# A fit of so few values, or a transform of so few rows, ends before anyone can press Ctrl-C.
BRIEF_VALUES = 2000
BRIEF_ROWS = 256
SEARCH = re.compile(r"\[|\.\.|tune|auto(?![,)])|alternate|max_iter|rounds", re.IGNORECASE)

# A note that holds one of these says that the model is not quite what was asked for.
SURPRISES = ("n_components is", "no class has", "approximated the neighbours", "approximated from")


class Estimator(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A recipe that can be fitted, applied, saved and exported."""

    random_state: _jobs.RandomState
    n_jobs: int | None
    verbose: bool
    n_features_in_: int

    def _recipe(self) -> str:
        raise NotImplementedError

    def _needs_labels(self) -> bool:
        return _core.abilities(self._recipe())[0]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        try:
            tags.target_tags.required = self._needs_labels()
        except ValueError:
            tags.target_tags.required = False
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def transform(self, X: ArrayLike) -> Array:
        """The samples in the learned space: float32 for float32 input, otherwise float64."""
        model = self._fitted()
        if _inputs.stays_sparse(X) and model.starts_with_projection():
            parts = _inputs.sparse_parts(self._validated(X, reset=False))
            embedded = self._run(lambda job: model.transform_sparse(parts, job))
            return embedded.astype("f4") if getattr(X, "dtype", None) == "f4" else embedded
        samples = self._probes(X)
        return self._run(lambda job: model.transform(samples, job), len(samples) <= BRIEF_ROWS)

    def inverse_transform(self, X: ArrayLike) -> Array:
        """For each embedded row, the sample nearest the mean among those that map to it."""
        model, embedded = self._fitted(), _inputs.matrix(X)
        return self._run(lambda job: model.invert(embedded, job))

    def save(self, path: Path) -> None:
        """Writes the model file that `nearfar.load` and the command read."""
        self._fitted().save(path, self._label_type())

    def export(self, path: Path) -> None:
        """Writes the projection as .onnx, .npz or .mat."""
        self._fitted().export(path)

    @property
    def components_(self) -> Array:
        """Components x features, best first: `transform` is `(X - mean_) @ components_.T`."""
        return self._linear()[0]

    @property
    def mean_(self) -> Array:
        """The point that maps to the origin: the mean of the training rows."""
        return self._linear()[1]

    def get_mahalanobis_matrix(self) -> Array:
        """M, with `(a - b) @ M @ (a - b)` the squared distance after the map."""
        return self._run(self._fitted().mahalanobis)

    def pair_distance(self, pairs: ArrayLike) -> Array:
        """The learned distance within each pair, given an array of pairs x 2 x features."""
        stacked = np.asarray(pairs)
        if stacked.ndim < 3 or stacked.shape[1] != 2:
            raise ValueError(f"pairs must have the shape (pairs, 2, features), not {stacked.shape}")
        return self._compare(stacked[:, 0], stacked[:, 1], named=False)[0]

    def pair_score(self, pairs: ArrayLike) -> Array:
        """Minus `pair_distance`, so that larger is more alike."""
        return -self.pair_distance(pairs)

    def get_metric(self) -> Callable[..., float]:
        """The learned distance as a function of two vectors. A later fit does not change it."""
        return _Metric(self._fitted())

    def _fit(self, X: Any, y: Any, false_accept: float | None = None, **hints: Any) -> None:
        """Only a classifier keeps a gallery."""
        self.__dict__.pop("_model", None)
        self.__dict__.pop("_tally", None)
        recipe, gallery = self._recipe(), hasattr(self, "predict")
        X, data = self._data(X, y, reset=True, **hints)
        if _inputs.stays_sparse(X) and _core.abilities(recipe)[2] and not (false_accept or hints):
            parts = _inputs.sparse_parts(X)
            model = self._run(lambda job: _core.Model.fit_sparse(recipe, parts, data, gallery, job))
        else:
            samples = _inputs.contiguous(X)
            model = self._run(
                lambda job: _core.Model.fit(recipe, samples, data, gallery, false_accept, job),
                samples.size <= BRIEF_VALUES
                and len(samples) <= BRIEF_ROWS
                and not SEARCH.search(recipe),
            )
        self._adopt(model)
        self._tell_notes()

    def _data(self, X: Any, y: Any, reset: bool, **hints: Any) -> tuple[Any, _core.Data]:
        """The training rows, checked, and what the core needs to know about them."""
        if y is None and self._needs_labels():
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        X, image = _inputs.flatten_pictures(X)
        X = self._validated(X, reset)
        unlabelled: Hashable = getattr(self, "unlabelled", None)
        coded = None if y is None else _inputs.encode(y, unlabelled)[1]
        columns = getattr(self, "feature_names_in_", None)
        return X, _core.Data(coded, None if columns is None else list(columns), image, **hints)

    def _tell_notes(self) -> None:
        for note in self.notes_:
            if any(cause in note for cause in SURPRISES):
                warnings.warn(note, stacklevel=4)
            elif self.verbose:
                print(f"[nearfar] {note}", file=sys.stderr)

    def _adopt(self, model: _core.Model) -> dict[str, Any]:
        """Takes a model as this estimator's own, and returns its facts."""
        facts: dict[str, Any] = json.loads(model.facts())
        summary, layout = facts["summary"], facts["input"]
        self._model, self._image, self._projection = model, layout["image"], [None]
        self.n_features_in_ = layout["features"]
        if layout["columns"] is not None:
            self.feature_names_in_ = np.array(layout["columns"], dtype=object)
        self._n_features_out = self.n_components_ = facts["dimension"]
        self.recipe_: str = summary["resolved"]
        self.notes_: list[str] = summary["notes"]
        self.eigenvalues_ = np.array(summary["eigenvalues"])
        self.loss_history_ = np.array(summary["losses"])
        self.n_iter_: int = max(summary["iterations"], 1)
        self.left_out_ = np.array(summary["left_out"], dtype=np.intp)
        return facts

    def _label_type(self) -> str | None:
        return None

    def _fitted(self) -> _core.Model:
        if not self.__sklearn_is_fitted__():
            cause = vars(self).get("_unready", "Call fit first")
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. {cause}")
        return self._model

    def _linear(self) -> tuple[Array, Array]:
        model = self._fitted()
        projection: list[Any] = self._projection
        if projection[0] is None:
            try:
                components, mean = self._run(model.linear, brief=True)
            except ValueError as error:
                raise AttributeError(str(error)) from None
            projection[0] = components, np.array(mean)
        components, mean = projection[0]
        return components, mean

    def _validated(self, X: Any, reset: bool) -> Any:
        plain = _inputs.is_plain(X) and not hasattr(self, "feature_names_in_")
        if plain and (reset or X.shape[1] == self.n_features_in_):
            if reset:
                self.n_features_in_ = X.shape[1]
            return X
        return validate_data(self, X, reset=reset, **_inputs.CHECKS)

    def _probes(self, X: Any, named: bool = True) -> Array:
        image = self._image
        if image and getattr(X, "shape", None) == (image["height"], image["width"]) != (
            1,
            self.n_features_in_,
        ):
            X = np.asarray(X)[None]
        X, shape = _inputs.flatten_pictures(X, bool(image and image["column_major"]))
        if image and shape and shape != (image["width"], image["height"]):
            raise ValueError(
                f"the model takes pictures {image['width']} wide and {image['height']} high, "
                f"but these are {shape[0]} wide and {shape[1]} high. "
                "nearfar.read(path, image_shape=(width, height)) resizes photos"
            )
        return _inputs.contiguous(self._validated(X, reset=False)) if named else _inputs.matrix(X)

    def _compare(self, first: Any, second: Any, named: bool = True) -> tuple[Array, float | None]:
        model, a, b = self._fitted(), self._probes(first, named), self._probes(second, named)
        distances, threshold = self._run(lambda job: model.verify(a, b, job), len(a) <= BRIEF_ROWS)
        return distances.ravel(), threshold

    def _run(self, call: Callable[[_core.Job], _jobs.Result], brief: bool = False) -> _jobs.Result:
        return _jobs.run(
            call,
            brief=brief,
            random_state=self.random_state,
            n_jobs=self.n_jobs,
            verbose=self.verbose,
        )


class _Metric:
    def __init__(self, model: _core.Model) -> None:
        self._model = model

    def __call__(self, u: ArrayLike, v: ArrayLike, squared: bool = False) -> float:
        a, b = (_inputs.matrix(np.reshape(vector, (1, -1))) for vector in (u, v))
        distances, _ = _jobs.run(lambda job: self._model.verify(a, b, job), brief=True)
        return float(distances.item() ** (2 if squared else 1))
