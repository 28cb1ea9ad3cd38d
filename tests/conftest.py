import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_digits, load_wine


@pytest.fixture(scope="session")
def data():
    """The folder of benchmark sets."""
    folder = os.environ.get("NEARFAR_DATA")
    if not folder:
        assert not os.environ.get("CI"), "CI needs the benchmark sets in NEARFAR_DATA"
        pytest.skip("NEARFAR_DATA does not name the benchmark sets")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def digits():
    return load_digits(return_X_y=True)


@pytest.fixture(scope="session")
def wine():
    return load_wine(return_X_y=True)


class Command:
    """Runs `nearfar` in a scratch folder."""

    program = (sys.executable, "-m", "nearfar")

    def __init__(self, folder):
        self.folder = folder

    def start(self, *words, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        return subprocess.Popen(
            [*self.program, *map(str, words)], cwd=self.folder, **pipes, **options
        )

    def __call__(self, *words, status=0, **options):
        process = self.start(*words, **options)
        output, messages = process.communicate()
        assert process.returncode == status, messages
        return subprocess.CompletedProcess(words, status, output, messages)

    def json(self, *words):
        return json.loads(self(*words, "--json").stdout)

    def accuracies(self, source, recipes, *words):
        """Percent, by recipe, under one protocol."""
        flags = [word for recipe in recipes for word in ("-r", recipe)]
        results = self.json("evaluate", source, *flags, *words)["results"]
        return {result["recipe"]: 100 * result["accuracy"] for result in results}

    def table(self, name, X, y=None):
        """Writes a CSV file with a header."""
        header = [f"x{column}" for column in range(np.shape(X)[1])] + ["label"] * (y is not None)
        rows = [[*map(repr, row)] for row in np.asarray(X).tolist()]
        rows = (
            rows if y is None else [[*row, str(label)] for row, label in zip(rows, y, strict=True)]
        )
        (self.folder / name).write_text("".join(",".join(row) + "\n" for row in [header, *rows]))
        return name


@pytest.fixture
def command(tmp_path):
    return Command(tmp_path)
