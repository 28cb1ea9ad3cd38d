"""Approximation, streaming, sparse input and memory estimates."""

import json
import pickle
import resource

import nearfar
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from helpers import blobs, geometry
from sklearn.datasets import dump_svmlight_file
from sklearn.exceptions import NotFittedError

MEBIBYTE = 2**20


@pytest.mark.parametrize("stage", ["lsda", "lmmde", "lge_mmc", "mfa"])
def test_approximate_graphs_say_so_and_change_little(stage):
    X, y = blobs(24_000, 10, 300, apart=1.5)
    exact = nearfar.Recognizer(f"{stage}(n_components=5,exact=true)").fit(X[:21_000], y[:21_000])
    with pytest.warns(UserWarning, match=r"measured recall of (0\.9[5-9]|1\.0)"):
        rough = [
            nearfar.Recognizer(f"{stage}(n_components=5,exact=false)", n_jobs=n).fit(
                X[:21_000], y[:21_000]
            )
            for n in (1, 3)
        ]
    assert not exact.notes_
    np.testing.assert_array_equal(rough[0].components_, rough[1].components_)
    assert rough[0].score(X[21_000:], y[21_000:]) == pytest.approx(
        exact.score(X[21_000:], y[21_000:]), abs=0.015
    )


@pytest.mark.parametrize("stage", ["ladp(n_components=2)", "lmnn(max_iter=3,regularization=1)"])
def test_quadratic_methods_learn_from_a_sample_of_a_large_set(stage):
    with pytest.warns(UserWarning, match="approximated from a sample of 30000 rows"):
        nearfar.Recipe(stage).fit(*blobs(100_001, 4, 2000, apart=9))


@pytest.mark.parametrize(("columns", "labels"), [(48, "classes"), (6, "classes"), (6, "shuffled")])
def test_approximate_rivals_are_the_exact_ones_or_nearly(columns, labels):
    """Tiers serve the first shape, whole cells the second, and cells across classes the third."""
    X, y = blobs(30_000, columns, 300)
    y = np.random.default_rng(0).permutation(y) if labels == "shuffled" else y
    recipe = f"lsda(alpha=1,shrinkage=1,n_components={columns},exact={{}})"
    with pytest.warns(UserWarning, match=r"measured recall of (0\.9[5-9]|1\.0)"):
        rough = nearfar.Recipe(recipe.format("false")).fit(X, y)
    exact = nearfar.Recipe(recipe.format("true")).fit(X, y)
    np.testing.assert_allclose(rough.eigenvalues_, exact.eigenvalues_, rtol=0.05)


STREAMING = [
    "pca(energy=0.9)",
    "lda",
    "mmc",
    "rca",
    "standardize+pca(n_components=6,whiten=true)+lda",
]


@pytest.mark.parametrize("recipe", STREAMING)
def test_partial_fit_equals_the_batch_fit(recipe):
    X, y = blobs(1200, 9, 4, apart=0.7)
    X, y = (X * [40, *[1] * 8] + 1e5)[np.argsort(y)], np.sort(y)
    model = nearfar.Recipe(recipe)
    for rows in np.array_split(np.arange(1200), [1, 100, 101, 640]):
        model = pickle.loads(pickle.dumps(model.partial_fit(X[rows], y[rows])))
    batch = nearfar.Recipe(recipe).fit(X, y)
    np.testing.assert_allclose(
        model.components_, batch.components_, atol=1e-9 * np.abs(batch.components_).max()
    )
    np.testing.assert_allclose(model.mean_, batch.mean_, rtol=1e-12)


@pytest.mark.parametrize("recipe", ["mmc", "pca(n_components=25)+mmc"])
@pytest.mark.parametrize("rows", [2500, 9000])
def test_partial_fit_validates_the_dimension_that_the_batch_fit_does(recipe, rows):
    X, y = blobs(rows, 30, 3, apart=0.1)
    X[:, 0] *= 40
    model, batch = nearfar.Recipe(recipe), nearfar.Recipe(recipe).fit(X, y)
    for part in np.array_split(np.random.default_rng(0).permutation(rows), 4):
        model.partial_fit(X[part], y[part])
    assert model.n_components_ == batch.n_components_ > 2


def test_partial_fit_waits_for_a_second_class():
    X, y = blobs()
    with pytest.raises(NotFittedError, match="one class"):
        nearfar.LDA().partial_fit(X, 0 * y).transform(X)
    assert not hasattr(nearfar.LSDA(), "partial_fit")


def capped(mebibytes):
    return lambda: resource.setrlimit(resource.RLIMIT_DATA, (mebibytes * MEBIBYTE,) * 2)


def test_a_file_four_times_the_memory(command):
    """Each of its 32 blocks holds the same rows, so the fit must equal the fit on one."""
    X, y = blobs(65_536, 128, 8, apart=0.5)
    X = X.astype("f4")
    whole = np.lib.format.open_memmap(command.folder / "X.npy", "w+", "f4", (32 * len(X), 128))
    whole.reshape(32, *X.shape)[:] = X
    whole.flush()
    np.save(command.folder / "y.npy", np.tile(y, 32).astype("u1"))
    cap, data = {"preexec_fn": capped(256)}, ["X.npy", "--labels", "y.npy", "--threads", 2]

    assert (
        "in one pass"
        in command("fit", *data, "-r", "lda(shrinkage=0.1)", "-o", "model", **cap).stderr
    )
    command("transform", "model", "X.npy", "-o", "out.npy", "--threads", 2, **cap)
    expected = nearfar.LDA(shrinkage=0.1).fit_transform(X.astype(float), y) / np.sqrt(32)
    np.testing.assert_allclose(
        np.load(command.folder / "out.npy", "r")[-len(X) :],
        expected,
        atol=1e-6 * np.abs(expected).max(),
    )
    refusal = command("fit", *data, "-r", "lsda", "-o", "other", status=1, **cap).stderr
    assert "about 2.00 GiB of memory, and 0.25 GiB is available" in refusal
    (command.folder / "X.npy").unlink()


@pytest.mark.parametrize("name", ["table.csv", "table.parquet", "list.parquet"])
def test_tables_stream(command, name):
    X, y = blobs(130_000, 40, 5, apart=2)
    X = X.round(6)
    frame = pd.DataFrame({"x": list(X)}) if "list" in name else pd.DataFrame(X).add_prefix("x")
    frame["label"] = np.array(list("abcde"))[y]
    options = {"row_group_size": 70_001} if "parquet" in name else {}
    getattr(frame, f"to_{name.split('.')[1]}")(command.folder / name, index=False, **options)

    assert "in one pass" in command("fit", name, "-r", "lda", "--no-gallery", "-o", "model").stderr
    expected = nearfar.LDA().fit_transform(X, y)
    command("transform", "model", name, "-o", "out.parquet")
    found = pd.read_parquet(command.folder / "out.parquet")
    np.testing.assert_allclose(
        found.drop(columns="label"), expected, atol=1e-9 * np.abs(expected).max()
    )
    assert found["label"].tolist() == frame["label"].tolist()

    frame[:50].to_parquet(command.folder / "few.parquet")
    command("enroll", "model", "few.parquet")
    predictions = json.loads(command("predict", "model", name, "--json").stdout)["predictions"]
    assert [row["sample"] for row in predictions] == [str(row) for row in range(1, 130_001)]
    assert [row["label"] for row in predictions] == frame["label"].tolist()


def test_a_late_fault_in_a_stream_names_its_row_and_writes_nothing(command):
    X, y = blobs(70_000, 40)
    nearfar.LDA().fit(X, y).save(command.folder / "model")
    X[69_000, 2] = np.nan
    np.save(command.folder / "X.npy", X)
    assert (
        "sample 69001, feature 3"
        in command("transform", "model", "X.npy", "-o", "out.csv", status=1).stderr
    )
    assert sorted(path.name for path in command.folder.iterdir()) == ["X.npy", "model"]


def test_a_stage_that_cannot_fit_says_so_first(command):
    np.save(command.folder / "X.npy", np.random.default_rng(0).integers(0, 9, (6000, 6000), "u1"))
    refusal = command(
        "fit", "X.npy", "-r", "pca", "-o", "model", status=1, preexec_fn=capped(1024)
    ).stderr
    assert "matrices of 6000 x 6000 would take about 2.68 GiB" in refusal


def word_counts(rows, columns, classes):
    random, y = np.random.default_rng(0), np.arange(rows) % classes
    words = (
        random.zipf(1.3, (rows, 60)) + (random.random((rows, 60)) < 0.3) * 97 * (1 + y[:, None])
    ) % columns
    return scipy.sparse.csr_array(
        (np.ones(words.size), (np.arange(rows).repeat(60), words.ravel())), (rows, columns)
    ), y


@pytest.mark.parametrize(
    "recipe",
    [
        "pca(n_components=12)",
        "lda(shrinkage=0.25)",
        "lda(shrinkage=0.1,balance=false)+normalize",
        "pca(n_components=20)+lsda",
    ],
)
def test_sparse_fits_equal_dense_ones(recipe):
    X, y = word_counts(600, 30_000, 5)
    sparse, dense = (nearfar.Recognizer(recipe).fit(rows, y) for rows in (X, X.toarray()))
    expected = dense.transform(X.toarray())
    np.testing.assert_allclose(sparse.transform(X), expected, atol=1e-4 * np.abs(expected).max())
    np.testing.assert_allclose(geometry(dense.transform(X)), geometry(expected), atol=1e-9)
    np.testing.assert_array_equal(sparse.predict(X), y)


def test_wide_text_counts_stay_sparse():
    X, y = word_counts(22_000, 100_000, 10)
    for recipe in ("lda", "pca(n_components=30)"):
        assert (
            nearfar.Recognizer(recipe).fit(X[:20_000], y[:20_000]).score(X[20_000:], y[20_000:])
            > 0.95
        )
    with pytest.raises(ValueError, match="too large to make dense"):
        nearfar.LSDA().fit(X, y)


@pytest.mark.parametrize("from_zero", [False, True])
def test_the_command_keeps_wide_libsvm_files_sparse(command, from_zero):
    X, y = word_counts(6400, 100_000, 4)
    X = X + scipy.sparse.csr_array(([1, 1], ([0, 0], [0, 99_999])), X.shape)
    X.indices, X.indptr = X.indices.astype("i4"), X.indptr.astype("i4")
    for name, rows in [("train", slice(6000)), ("many", slice(6000, None)), ("one", [6001])]:
        dump_svmlight_file(X[rows], y[rows], str(command.folder / name), zero_based=from_zero)
    assert "kept sparse" in command("fit", "train", "-r", "lda", "-o", "model").stderr

    expected = nearfar.LDA().fit(X[:6000], y[:6000]).transform(X[6000:])
    for name, rows in [("many", slice(None)), ("one", [1])]:
        command("transform", "model", name, "-o", "out.npy")
        np.testing.assert_allclose(np.load(command.folder / "out.npy"), expected[rows], atol=1e-9)
    found = [row["label"] for row in command.json("predict", "model", "many")["predictions"]]
    assert np.mean(found == y[6000:].astype(str)) > 0.95
