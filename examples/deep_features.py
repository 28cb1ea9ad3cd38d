"""Learns a smaller space for deep features, ships it as ONNX and searches it with FAISS.

    python examples/deep_features.py amazon_googlenet.mat

Six classes are learned from. The other four show how each space serves classes it never saw.
"""

import sys
import tempfile
from pathlib import Path

import faiss
import nearfar
import numpy as np
import onnxruntime

RECIPES = ["raw", "pca(n_components=32)", "lda+normalize", "lge_mmc(n_components=32)+normalize"]


def compare(path: Path) -> list[tuple[str, int, float, float]]:
    """Each recipe with its dimension, and its 1-NN accuracy on seen and on unseen classes."""
    features = nearfar.read(path)
    X, y = features.data.astype(np.float32), features.target
    seen = np.isin(y, np.unique(y)[:6])
    gallery = np.random.default_rng(0).random(len(y)) < 0.5

    rows = []
    for recipe in RECIPES:
        model = nearfar.Recipe(recipe).fit(X[seen & gallery], y[seen & gallery])
        with tempfile.TemporaryDirectory() as folder:
            model.export(f"{folder}/projection.onnx")
            session = onnxruntime.InferenceSession(f"{folder}/projection.onnx")
        [embedded] = session.run(["embedding"], {"samples": X})

        accuracies = []
        for classes in (seen, ~seen):
            index = faiss.IndexFlatL2(embedded.shape[1])
            index.add(embedded[classes & gallery])
            nearest = index.search(embedded[classes & ~gallery], 1)[1][:, 0]
            accuracies.append(
                float(np.mean(y[classes & gallery][nearest] == y[classes & ~gallery]))
            )
        rows.append((recipe, embedded.shape[1], accuracies[0], accuracies[1]))
    return rows


if __name__ == "__main__":
    print(f"{'recipe':36} dimension   seen  unseen")
    for recipe, dimension, seen, unseen in compare(Path(sys.argv[1])):
        print(f"{recipe:36} {dimension:9} {seen:6.1%} {unseen:7.1%}")
