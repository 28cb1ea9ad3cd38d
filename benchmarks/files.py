"""Each table and array format, written and read as its usual Python library does."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
from sets import Array


def frame(X: Array, y: Array) -> Any:
    import pandas

    return pandas.DataFrame(X).add_prefix("x").assign(label=y)


def write_arff(path: Path, X: Array, y: Array) -> None:
    header = "".join(f"@attribute x{column} numeric\n" for column in range(X.shape[1]))
    header += f"@attribute class {{{','.join(map(str, np.unique(y)))}}}\n@data\n"
    path.write_text(f"@relation table\n{header}{frame(X, y).to_csv(index=False, header=False)}")


def write_libsvm(path: Path, X: Array, y: Array) -> None:
    from sklearn.datasets import dump_svmlight_file

    dump_svmlight_file(X, y, str(path), zero_based=False)


WRITERS: dict[str, Callable[[Path, Array, Array], Any]] = {
    ".csv": lambda path, X, y: frame(X, y).to_csv(path, index=False),
    ".parquet": lambda path, X, y: frame(X, y).to_parquet(path, index=False),
    ".xlsx": lambda path, X, y: frame(X[:500], y[:500]).to_excel(path, index=False),
    ".arff": write_arff,
    ".libsvm": write_libsvm,
    ".mat": lambda path, X, y: scipy.io.savemat(path, {"X": X, "y": y}, do_compression=True),
    ".npz": lambda path, X, y: np.savez(path, X=X, y=y),
}

READERS = {
    ".csv": "pandas",
    ".parquet": "pandas",
    ".xlsx": "pandas, calamine",
    ".arff": "SciPy",
    ".libsvm": "scikit-learn",
    ".mat": "SciPy",
    ".npz": "NumPy",
}


def save(path: Path, X: Array, y: Array) -> Path:
    WRITERS[path.suffix](path, X, y)
    return path


def peer_reader(path: Path) -> Callable[[], Array]:
    import pandas
    from numpy.lib.recfunctions import structured_to_unstructured
    from scipy.io.arff import loadarff
    from sklearn.datasets import load_svmlight_file

    def features(table: Any) -> Array:
        return table.drop(columns="label").to_numpy()

    def arff() -> Array:
        rows, meta = loadarff(path)
        return structured_to_unstructured(rows[meta.names()[:-1]])

    readers: dict[str, Callable[[], Array]] = {
        ".csv": lambda: features(pandas.read_csv(path)),
        ".parquet": lambda: features(pandas.read_parquet(path)),
        ".xlsx": lambda: features(pandas.read_excel(path, engine="calamine")),
        ".arff": arff,
        ".libsvm": lambda: load_svmlight_file(path)[0].toarray(),
        ".mat": lambda: scipy.io.loadmat(path)["X"],
        ".npz": lambda: dict(np.load(path))["X"],
    }
    return readers[path.suffix]
