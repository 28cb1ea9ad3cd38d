import json
from pathlib import Path

import nearfar
import numpy as np
import reference
from nearfar import _core
from scipy.spatial.distance import pdist

ROOT = Path(__file__).parent.parent
STAGES = {stage["name"]: stage for stage in json.loads(_core.stages())}


def blobs(rows=90, columns=8, classes=3, seed=0, apart=1.0):
    """Gaussian classes with correlated columns and no tied distances."""
    random = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    mixing = np.eye(columns) + random.normal(size=(columns, columns)) / (2 * np.sqrt(columns))
    X = random.normal(size=(rows, columns)) @ mixing
    return X + apart * random.normal(size=(classes, columns))[y], y


def geometry(embedded):
    """All pairwise distances, up to a common factor."""
    distances = pdist(np.asarray(embedded, float))
    return distances / distances.mean()


def reference_with_defaults(name, X, y):
    """The reference's directions among the columns of X, and its automatic shrinkage."""
    supervised = STAGES[name]["supervised"]
    factors = reference.balance(X) if supervised else np.ones(X.shape[1])
    axes = factors[:, None] * reference.pca(X * factors)
    z = (X - X.mean(0)) @ axes
    shrinkage = reference.auto_shrinkage(z, y if supervised else 0 * y)
    shrinks = any(parameter["name"] == "shrinkage" for parameter in STAGES[name]["parameters"])
    return axes @ getattr(reference, name)(z, y, *[shrinkage] * shrinks), shrinkage


def accuracy(recipe, X, y, **options):
    """Percent, by the recipe's own evaluation."""
    results = nearfar.evaluate(X, y, [recipe], recognition=False, **options).results
    assert not results[-1]["failures"], results[-1]["failures"][0]
    return 100 * results[-1]["accuracy"]
