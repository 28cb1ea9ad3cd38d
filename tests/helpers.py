import json
from pathlib import Path

import nearfar
import numpy as np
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


def accuracy(recipe, X, y, **options):
    """Percent, by the recipe's own evaluation."""
    results = nearfar.evaluate(X, y, [recipe], recognition=False, **options).results
    assert not results[-1]["failures"], results[-1]["failures"][0]
    return 100 * results[-1]["accuracy"]
