"""The data that the benchmarks run on. Nothing here imports nearfar, so any peer can use it."""

import gzip
import os
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
from numpy.typing import NDArray

Array = NDArray[Any]
Labelled = tuple[Array, Array]

CACHE = Path(__file__).parent.parent / "target" / "benchmarks"
FASHION = Path(os.environ.get("NEARFAR_FASHION", "/usr/share/datasets/fashion-mnist"))


def folder() -> Path:
    return Path(os.environ["NEARFAR_DATA"])


def matlab(name: str) -> Labelled:
    variables = scipy.io.loadmat(folder() / f"{name}.mat")
    X = next(variables[key] for key in ("fea", "X", "fts") if key in variables)
    y = next(variables[key] for key in ("gnd", "Y", "labels") if key in variables)
    return np.ascontiguousarray(X, float), y.ravel().astype(int)


def letter() -> Labelled:
    table = np.loadtxt(folder() / "letter-recognition.data", str, delimiter=",")
    return table[:, 1:].astype(float), np.unique(table[:, 0], return_inverse=True)[1]


def fashion() -> Labelled:
    """Fashion-MNIST's 60,000 training pictures and then its 10,000 test ones, as 8-bit rows."""

    def read(kind: str, header: int) -> Array:
        files = [FASHION / f"{part}-{kind}-ubyte.gz" for part in ("train", "t10k")]
        return np.concatenate(
            [np.frombuffer(gzip.decompress(f.read_bytes()), "u1", offset=header) for f in files]
        )

    return read("images-idx3", 16).reshape(-1, 784), read("labels-idx1", 8).astype(int)


def fashion50() -> Labelled:
    """The same on the top 50 principal axes of the training pictures."""
    path = CACHE / "fashion50.npz"
    if not path.exists():
        pixels, y = fashion()
        centred = pixels - pixels[:60_000].mean(0)
        axes = np.linalg.eigh(centred[:60_000].T @ centred[:60_000])[1][:, :-51:-1]
        CACHE.mkdir(parents=True, exist_ok=True)
        np.savez(path, X=centred @ axes, y=y)
    with np.load(path) as saved:
        return saved["X"], saved["y"]


def clusters(
    rows: int, columns: int, classes: int, apart: float = 1.0, dtype: str = "f8"
) -> Labelled:
    """Gaussian classes whose columns fade; with apart=0, pure noise of equal columns."""
    random = np.random.default_rng(0)
    y = random.permutation(rows) % classes
    X = random.standard_normal((rows, columns), np.float32)
    if apart:
        X += apart * random.standard_normal((classes, columns), np.float32)[y]
        X /= np.sqrt(np.arange(1, columns + 1, dtype=np.float32))
    return (np.clip(X * 30 + 128, 0, 255) if dtype == "u1" else X).astype(dtype, copy=False), y
