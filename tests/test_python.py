"""The package as a scikit-learn user meets it."""

import inspect
import multiprocessing
import pickle
import signal
import subprocess
import sys
import threading
import time
import tracemalloc

import generate
import nearfar
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from helpers import ROOT, blobs
from nearfar import _stages
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

ESTIMATORS = [*_stages.__all__, "Recipe", "Recognizer"]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ESTIMATORS)
def test_scikit_learn_checks(name):
    check_estimator(getattr(nearfar, name)())


@pytest.mark.parametrize("path", generate.FILES)
def test_generated_files_are_current(path):
    assert (ROOT / path).read_text("utf-8") == generate.FILES[path](), "run scripts/generate.py"


def test_classes_have_real_signatures():
    parameters = inspect.signature(nearfar.LMMDE).parameters
    assert (parameters["k"].default, parameters["k"].annotation, parameters["mu"].default) == (
        5,
        int,
        0.1,
    )
    assert "Neighbours of each sample" in nearfar.LMMDE.__doc__


def test_grid_search_in_a_pipeline(wine):
    pipeline = make_pipeline(nearfar.LFDA(), KNeighborsClassifier(1))
    search = GridSearchCV(
        pipeline, {"lfda__n_components": [1, 2], "lfda__k": np.array([3, 7])}, n_jobs=2
    )
    assert search.fit(*wine).best_params_["lfda__n_components"] == 2
    assert search.best_score_ > 0.93


def test_frames_keep_their_names():
    X, y = blobs(columns=3)
    frame = pd.DataFrame(X, columns=["a", "b", "c"], index=np.arange(90) + 5)
    model = nearfar.LDA().set_output(transform="pandas").fit(frame, pd.Series(y, dtype="category"))
    embedded = pickle.loads(pickle.dumps(model)).transform(frame)
    assert (list(embedded.columns), embedded.index[0]) == (["lda0", "lda1"], 5)
    with pytest.raises(ValueError, match="feature names"):
        model.transform(frame[["b", "a", "c"]])
    assert not hasattr(clone(model), "components_")


@pytest.mark.parametrize(
    "model", [nearfar.LMNN(), nearfar.Recipe("standardize+pca(n_components=5)+lsda+nca")]
)
def test_linear_attributes_agree_with_transform(model, wine):
    X, y = wine
    embedded = model.fit(X, y).transform(X)
    np.testing.assert_allclose((X - model.mean_) @ model.components_.T, embedded, atol=1e-8)
    np.testing.assert_allclose(
        model.transform(model.inverse_transform(embedded)), embedded, atol=1e-8
    )
    gaps, distances = X[:9] - X[9:18], np.linalg.norm(embedded[:9] - embedded[9:18], axis=1)
    np.testing.assert_allclose(model.pair_distance(np.stack([X[:9], X[9:18]], 1)), distances)
    np.testing.assert_allclose((gaps @ model.get_mahalanobis_matrix() * gaps).sum(1), distances**2)
    assert model.get_metric()(X[0], X[9]) == pytest.approx(distances[0])


@pytest.mark.parametrize("recipe", ["clean+lda", "pca+clean+lda"])
def test_the_mean_maps_to_the_origin_when_stages_saw_different_rows(recipe):
    X, y = blobs(apart=2)
    y[:4] = (y[:4] + 1) % 3
    model = nearfar.Recipe(recipe).fit(X, y)
    np.testing.assert_allclose(
        (X - model.mean_) @ model.components_.T, model.transform(X), atol=1e-9
    )


def test_a_nonlinear_model_has_no_components():
    with pytest.raises(AttributeError, match="rbf"):
        _ = nearfar.Recipe("rbf+lda").fit(*blobs()).components_


def test_every_kind_of_input_gives_one_result():
    X, y = blobs()
    X = (X * 10).round()
    expected, frozen = nearfar.LSDA().fit_transform(X, y), X.copy()
    frozen.flags.writeable = False
    misaligned = np.frombuffer(b"0" + X.tobytes(), offset=1).reshape(X.shape)
    kinds = [
        X.tolist(),
        X.astype("i2"),
        X.astype(">f8"),
        np.asfortranarray(X),
        np.repeat(X, 2, 1)[:, ::2],
    ]
    for same in [*kinds, frozen, misaligned, scipy.sparse.coo_matrix(X), pd.DataFrame(X)]:
        np.testing.assert_allclose(nearfar.LSDA().fit_transform(same, y), expected, atol=1e-9)
    np.testing.assert_array_equal(X, frozen)
    assert nearfar.LSDA().fit_transform(X.astype("f4"), y).dtype == np.float32


@pytest.mark.parametrize("dtype", ["f4", "f8", "u1"])
def test_native_arrays_are_not_copied(dtype):
    X, y = blobs(4000, 200)
    X, model = np.abs(X * 9).astype(dtype), nearfar.LDA()
    tracemalloc.start()
    model.fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2


@pytest.mark.parametrize(
    "labels", [["b", "a", "10"], [(1, 2), (0, 1), "x"], [1, "1", 2.5], [7, -1, 3]]
)
def test_any_hashable_labels(labels):
    X, y = blobs(apart=4)
    named = [labels[code] for code in y]
    assert list(nearfar.Recognizer("lda").fit(X, named).predict(X)) == named


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (nearfar.LMMDE(k=0), "k is 0, but must be a whole number from 1 up"),
        (nearfar.LMMDE(mu="1)+pca("), "mu is"),
        (nearfar.LGEMMC(form="print"), "margin or printed"),
        (nearfar.Recipe("lmde"), "Did you mean lde or lmmde"),
        (nearfar.Recipe("lsda(alpa=1)"), "Did you mean alpha"),
        (nearfar.Recipe("hog"), "pictures"),
        (nearfar.LDA(n_jobs=0), "n_jobs is 0"),
        (nearfar.LDA(random_state=-1), "random_state is -1"),
        (nearfar.Recognizer(k=0), "k is 0"),
        (nearfar.Recognizer(false_accept=2), "between 0 and 1"),
    ],
)
def test_bad_parameters_raise_value_errors(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*blobs())


def test_bad_data_raises_value_errors():
    X, y = blobs()
    for call, message in [
        (lambda: nearfar.LDA().fit(X, y[1:]), "90 samples but 89 labels"),
        (lambda: nearfar.LDA().fit(X, [None, *y[1:]]), r"y\[0\] is None"),
        (lambda: nearfar.LDA().fit(X, y).transform(X[:, 1:]), "7 features"),
        (lambda: nearfar.neighbors(X, X, k=91), "from 1 to the gallery's 90"),
        (lambda: nearfar.neighbors(X, X * np.nan), "queries: row 1, column 1"),
        (lambda: nearfar.load(__file__), "not a nearfar model"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def test_models_pass_between_python_and_the_command(command):
    X, y = blobs(apart=2)
    table = command.table("table.csv", X, y)
    command("fit", table, "-r", "lsda", "-o", "theirs")
    frame = pd.read_csv(command.folder / table, dtype=str).drop(columns="label").astype(float)
    ours = nearfar.Recognizer("lsda").fit(frame, y)
    np.testing.assert_array_equal(
        nearfar.load(command.folder / "theirs").transform(frame), ours.transform(frame)
    )
    ours.save(command.folder / "ours")
    assert [row["label"] for row in command.json("predict", "ours", table)["predictions"]] == [
        *map(str, y)
    ]


def test_evaluate_matches_a_loop_of_fits(digits, tmp_path):
    X, y = digits
    splits = list(StratifiedKFold(3).split(X, y))
    found = nearfar.evaluate(X, y, [nearfar.LMMDE(k=3), "pca(energy=0.9)+lda"], splits=splits, k=3)
    for result in found.results:
        fits = [(nearfar.Recognizer(result["recipe"], k=3).fit(X[a], y[a]), b) for a, b in splits]
        assert result["per_split"] == [model.score(X[b], y[b]) for model, b in fits]
    assert list(pd.DataFrame(found)["recipe"]) == ["raw", "lmmde(k=3)", "pca(energy=0.9)+lda"]
    assert found.to_frame()["accuracy"][1] == found.results[1]["accuracy"]
    assert "<svg" in found._repr_html_() and "best on test" in repr(found)
    found.report(tmp_path)
    assert "nearfar.evaluate" in (tmp_path / "index.html").read_text()


def test_verbose_reports_progress(capsys):
    nearfar.LMNN(verbose=True).fit(*blobs(400))
    assert "learning the metric" in capsys.readouterr().err


def test_other_threads_run_during_a_fit():
    X, y = blobs(3000, 30, apart=0.3)
    worker, ticks = threading.Thread(target=nearfar.LMNN(n_jobs=1, max_iter=20).fit, args=(X, y)), 0
    worker.start()
    while worker.is_alive():
        ticks += 1
        time.sleep(0.001)
    assert ticks > 30


def test_ctrl_c_stops_a_fit():
    script = """
import nearfar, numpy as np, signal
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits "ignore".
X, model = np.random.default_rng(0).normal(size=(60_000, 60)), nearfar.LMNN(verbose=True)
try:
    model.fit(X, np.arange(60_000) % 9)
except KeyboardInterrupt:
    print(hasattr(model, "components_"), nearfar.LDA().fit(X[:90], np.arange(90) % 3).n_components_)
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    process = subprocess.Popen([sys.executable, "-c", script], **pipes)
    assert "[nearfar]" in process.stderr.readline()
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=30)[0] == "False 2\n"


def fitted_dimension(seed):
    return nearfar.LSDA(n_components=3).fit(*blobs(2000, seed=seed)).n_components_


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fit_after_fork_does_not_hang():
    fitted_dimension(0)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(fitted_dimension, [1, 2]).get(timeout=60) == [3, 3]
