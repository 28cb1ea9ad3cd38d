"""How nearfar and each peer is called. Imports are local, since the old peers live apart."""

import sys
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from job import Side
from sets import Array

sys.path.append(str(Path(__file__).parent.parent / "tests"))

Call = Callable[[], Any]

# These peers need an old scikit-learn, and so an environment of their own.
OLD_PEERS = {"PyLMNN", "metric-learn"}


def ours(recipe: str) -> Side:
    """Fits a recipe; `{}` in it stands for the job's target."""

    def side(X: Array, y: Array, *rest: Any) -> Call:
        import nearfar

        model = nearfar.Recipe(recipe.format(*rest[-1:]))
        labels = None if recipe.startswith("pca") else y
        return lambda: model.fit(X, labels).components_

    return side


def scikit_lda(solver: str) -> Side:
    def side(X: Array, y: Array, *_: Any) -> Call:
        from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

        model, count = LinearDiscriminantAnalysis(solver=solver), len(np.unique(y)) - 1
        return lambda: model.fit(X, y).scalings_[:, :count].T

    return side


def scikit_pca(n_components: float, solver: str) -> Side:
    def side(X: Array, *_: Any) -> Call:
        from sklearn.decomposition import PCA

        return lambda: PCA(n_components, svd_solver=solver).fit(X).components_

    return side


def scikit_nca(X: Array, y: Array, *_: Any) -> Call:
    from sklearn.neighbors import NeighborhoodComponentsAnalysis

    return lambda: NeighborhoodComponentsAnalysis(max_iter=50).fit(X, y).components_


def pylmnn(X: Array, y: Array, *_: Any) -> Call:
    # It imports GPyOpt only for its tuner.
    for name in ("GPyOpt", "GPyOpt.methods"):
        sys.modules[name] = types.ModuleType(name)
        vars(sys.modules[name])["BayesianOptimization"] = None
    from pylmnn import LargeMarginNearestNeighbor

    return lambda: LargeMarginNearestNeighbor(n_neighbors=3, max_iter=50).fit(X, y).components_


def metric_learn_lfda(X: Array, y: Array, *_: Any) -> Call:
    from metric_learn import LFDA

    return lambda: LFDA(k=7).fit(X, y).components_.real


def as_pairs(triplets: Array) -> Array:
    same = np.ones(len(triplets), int)
    return np.r_[np.c_[triplets[:, :2], same], np.c_[triplets[:, ::2], -same]]


def our_constraints(stage: str) -> Side:
    def side(X: Array, triplets: Array, _: Array) -> Call:
        from nearfar import Recipe

        given: dict[str, Any] = {stage: as_pairs(triplets) if stage == "pairs" else triplets}
        return lambda: Recipe(stage).fit(X, **given).components_

    return side


def metric_learn_constraints(stage: str) -> Side:
    def side(X: Array, triplets: Array, _: Array) -> Call:
        from metric_learn import ITML, SCML

        pairs = as_pairs(triplets)
        if stage == "pairs":
            return lambda: ITML().fit(X[pairs[:, :2]], pairs[:, 2]).components_
        return lambda: SCML(random_state=0).fit(X[triplets]).components_

    return side


GRID: dict[str, Any] = {
    "k_within": [2, 5, 10],
    "k_between": [2, 4, 10],
    "mu": [2, 6, 20],
    "n_components": [10, 20, 30, 40],
}


def our_tuning(X: Array, y: Array, *_: Any) -> Call:
    from nearfar import LGEMMC

    return lambda: LGEMMC(**GRID).fit(X, y).components_


def grid_search(X: Array, y: Array, *_: Any) -> Call:
    from nearfar import LGEMMC
    from sklearn.model_selection import GridSearchCV
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline

    grid = {f"lgemmc__{name}": values for name, values in GRID.items()}
    search = GridSearchCV(make_pipeline(LGEMMC(), KNeighborsClassifier(1)), grid, n_jobs=-1)
    return lambda: search.fit(X, y).best_estimator_[0].components_


def dense_reference(name: str, count: int, **parameters: float) -> Side:
    def side(X: Array, y: Array, *_: Any) -> Call:
        import reference

        return lambda: getattr(reference, name)(X - X.mean(0), y, **parameters)[:, :count].T

    return side


def our_search(gallery: Array, queries: Array) -> Call:
    from nearfar import neighbors

    return lambda: neighbors(gallery, queries, k=10)[1]


def faiss_search(gallery: Array, queries: Array) -> Call:
    import faiss

    return lambda: faiss.knn(queries, gallery, 10)[1]


def scikit_search(module: str) -> Side:
    def side(gallery: Array, queries: Array) -> Call:
        import importlib

        model = importlib.import_module(f"{module}.neighbors").NearestNeighbors(n_neighbors=10)
        rows, probes = (
            part.astype("f4") if part.dtype == "u1" else part for part in (gallery, queries)
        )
        return lambda: model.fit(rows).kneighbors(probes)[1]

    return side


def one_by_one(index: Any, queries: Array) -> Call:
    return lambda: np.concatenate([index.search(query, 1)[1] for query in queries[:, None]])


def our_probes(gallery: Array, queries: Array) -> Call:
    from nearfar import NeighborIndex

    return one_by_one(NeighborIndex(gallery), queries)


def faiss_probes(gallery: Array, queries: Array) -> Call:
    import faiss

    index = faiss.IndexFlatL2(gallery.shape[1])
    index.add(gallery)
    return one_by_one(index, queries)


def our_reader(path: Path) -> Call:
    from nearfar import read

    return lambda: read(path).data


def pillow_reader(path: Path) -> Call:
    from PIL import Image

    return lambda: np.stack(
        [np.asarray(Image.open(file).convert("L")) for file in sorted(path.glob("*/*"))]
    )


SEARCH_PEERS = {
    "FAISS": faiss_search,
    "scikit-learn-intelex": scikit_search("sklearnex"),
    "scikit-learn": scikit_search("sklearn"),
}
