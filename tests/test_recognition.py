"""auto, the gallery, strangers and export."""

import runpy

import faiss
import nearfar
import numpy as np
import onnx
import onnxruntime
import pytest
import scipy.io
import scipy.ndimage
from helpers import ROOT, blobs
from scipy.spatial.distance import cdist
from sklearn.metrics import roc_curve, top_k_accuracy_score

BARE = ["lda", "mfa", "lfda", "lsda", "lmmde", "lge_mmc", "ladp"]


@pytest.mark.parametrize(("size", "most"), [(2, 8), (4, 2), (6, 1)])
def test_auto_on_orl_photos(command, data, size, most):
    found = command.accuracies(data / "orl", ["auto"], "--train-per-class", size, "--splits", 20)
    assert 100 - found["auto"] <= most


def test_auto_on_yale_b(command, data):
    words = [
        "--image-shape",
        "32x32",
        "--split-files",
        data / "splits/YaleB/30Train",
        "--splits",
        4,
    ]
    assert 100 - command.accuracies(data / "YaleB_32x32.mat", ["auto"], *words)["auto"] <= 0.5


def assert_auto_keeps_up(X, y, **options):
    found = [100 * row["accuracy"] for row in nearfar.evaluate(X, y, [*BARE, "auto"], **options)]
    assert found[-1] >= found[0] - 0.5 and found[-1] >= max(found[:-1]) - 1.5, found


@pytest.mark.parametrize(
    ("name", "size", "splits"),
    [
        ("Isolet.mat", 20, 6),
        ("COIL20.mat", 4, 10),
        ("amazon_googlenet.mat", 20, 10),
        ("letter-recognition.data", 60, 2),
    ],
)
def test_auto_keeps_up_on_other_sets(data, name, size, splits):
    table = nearfar.read(data / name)
    assert_auto_keeps_up(table.data, table.target, train_per_class=size, splits=splits)


def test_auto_keeps_up_on_tables(digits, wine):
    assert_auto_keeps_up(*digits, train_per_class=40, splits=6)
    assert_auto_keeps_up(*wine, train_per_class=30, splits=20)


def test_auto_takes_raw_when_validation_cannot_tell():
    assert nearfar.Recognizer().fit(*blobs(apart=50)).recipe_ == "raw"


def test_illumination_follows_tan_and_triggs():
    pictures = np.random.default_rng(0).uniform(size=(3, 20, 17))
    pictures[:, 0, 0] = 0
    found = nearfar.Recipe("illumination(inner=1,outer=2)").fit_transform(pictures)
    for picture, ours in zip(pictures**0.2, found, strict=True):
        fine, coarse = (
            scipy.ndimage.gaussian_filter(picture, s, mode="nearest", truncate=3) for s in (1, 2)
        )
        detail = fine - coarse
        detail /= np.mean(np.abs(detail) ** 0.1) ** 10
        detail /= np.mean(np.minimum(10, np.abs(detail)) ** 0.1) ** 10
        np.testing.assert_allclose(ours, 10 * np.tanh(detail.ravel() / 10), atol=1e-9)


def test_histograms_of_ramps_fall_in_one_bin():
    down, across = np.mgrid[:40, :40]
    ramps = np.array([across, down, -across, -down], float)
    gradients = nearfar.Recipe("hog(cells=1,bins=8)").fit_transform(ramps)
    np.testing.assert_allclose(gradients, np.eye(8)[::2] / np.sqrt(3), atol=1e-6)
    patterns = nearfar.Recipe("lbp(cells=1,radius=1)").fit_transform(ramps) ** 2
    np.testing.assert_allclose(np.sort(patterns)[:, -3:], [[0, 1 / 40, 39 / 40]] * 4, atol=1e-12)
    assert len(set(patterns.argmax(1))) == 4


def test_resize_averages_areas():
    pictures = np.random.default_rng(0).uniform(size=(2, 6, 9))
    expected = pictures.repeat(2, 2).reshape(2, 3, 2, 6, 3).mean((2, 4))
    np.testing.assert_allclose(
        nearfar.Recipe("resize(width=6,height=3)").fit_transform(pictures), expected.reshape(2, -1)
    )


def test_flip_trains_on_mirror_images_and_validates_without_them():
    X, y = blobs(60, 30)
    pictures = X.reshape(-1, 6, 5)
    both = nearfar.Recipe("lda").fit(
        np.concatenate([pictures, pictures[:, :, ::-1]]), np.tile(y, 2)
    )
    np.testing.assert_allclose(
        nearfar.Recipe("flip+lda").fit(pictures, y).components_, both.components_, atol=1e-9
    )
    # A symmetric picture is its own copy: on the training side, it would make every score perfect.
    symmetric = pictures + pictures[:, :, ::-1]
    plain, flipped = (
        nearfar.Recipe(f"{r}tune(pca(n_components=[1,9]))").fit(symmetric, y) for r in ("", "flip+")
    )
    assert plain.n_components_ == flipped.n_components_ == 9


def test_enroll_and_remove_change_only_the_gallery(command):
    X, y = blobs(120, 8, 6, apart=3)
    command("fit", command.table("old.csv", X[y < 5], y[y < 5]), "-r", "lda", "-o", "model")
    (command.folder / "old.csv").unlink()
    before = nearfar.load(command.folder / "model").components_
    probe = command.table("probe.csv", X[y == 5][10:])

    command("enroll", "model", command.table("new.csv", X[y == 5][:10]), "--label", "=new")
    assert {row["label"] for row in command.json("predict", "model", probe)["predictions"]} == {
        "=new"
    }
    assert command.json("remove", "model", "--label", "=new")["gallery"] == {
        "samples": 100,
        "classes": 5,
    }
    assert b"=new" not in (command.folder / "model").read_bytes()
    assert "no class" in command("remove", "model", "--label", "=new", status=1).stderr
    np.testing.assert_array_equal(nearfar.load(command.folder / "model").components_, before)


def test_changes_at_the_same_time_are_all_kept(command):
    X, y = blobs(3000, 100, 3)
    command("fit", command.table("old.csv", X, y), "-r", "raw", "-o", "model")
    new = command.table("new.csv", X[:2])
    changes = [
        command.start("enroll", "model", new, "--label", f"new{number}") for number in range(8)
    ]
    changes.append(command.start("remove", "model", "--label", 1))
    assert all(change.communicate() and change.returncode == 0 for change in changes)
    assert command.json("inspect", "model")["labels"] == [
        "0",
        "2",
        *(f"new{number}" for number in range(8)),
    ]


def test_a_gallery_can_be_added_later(tmp_path):
    X, y = blobs(apart=3)
    nearfar.LDA().fit(X, y).save(tmp_path / "model")
    model = nearfar.load(tmp_path / "model")
    with pytest.raises(ValueError, match="no gallery"):
        model.predict(X)
    assert model.enroll(X[:30], y[:30]).score(X, y) == 1
    assert model.remove(1).classes_.tolist() == [0, 2]


def test_ranks_and_rates_agree_with_scikit_learn():
    X, y = blobs(900, 6, 12, apart=0.8)
    nearest = np.stack([cdist(X[300:], X[:300][y[:300] == label]).min(1) for label in range(12)], 1)
    labels, distances = nearfar.Recognizer("raw").fit(X[:300], y[:300]).rank(X[300:], top=4)
    np.testing.assert_array_equal(labels, nearest.argsort(1)[:, :4])
    np.testing.assert_allclose(distances, np.sort(nearest)[:, :4])

    found = nearfar.evaluate(X, y, [], train_per_class=25, first=True).results[0]["recognition"]
    assert found["rank"] == pytest.approx(
        [top_k_accuracy_score(y[300:], -nearest, k=k) for k in range(1, 11)]
    )
    kin = y[cdist(X[300:], X[:300]).argsort(1)] == y[300:, None]
    assert found["recall"] == pytest.approx([kin[:, :k].any(1).mean() for k in range(1, 11)])
    false, true, _ = roc_curve((y[300:, None] == np.arange(12)).ravel(), -nearest.ravel())
    assert found["equal_error_rate"] == pytest.approx(np.maximum(false, 1 - true).min())
    assert [share for _, share in found["roc"]] == pytest.approx(
        [true[false <= rate].max() for rate, _ in found["roc"]], abs=0.002
    )


def test_strangers_on_orl(data):
    photos, rates = nearfar.read(data / "orl"), []
    X, y = photos.data, np.arange(400) // 10
    for seed in range(20):
        random = np.random.default_rng(seed)
        role, known = (
            random.permutation(40)[y],
            random.permuted(np.tile(np.arange(10), (40, 1)), axis=1).ravel() < 5,
        )
        first, later, strangers = role < 20, (role >= 20) & (role < 25), role >= 25
        model = nearfar.Recognizer(false_accept=0.05).fit(X[first & known], y[first & known])
        before = (
            np.mean(model.predict(X[~first]) != -1),
            model.score(X[first & ~known], y[first & ~known]),
        )
        model.enroll(X[later & known], y[later & known])
        rates.append(
            [
                *before,
                np.mean(model.predict(X[strangers]) != -1),
                model.score(X[later & ~known], y[later & ~known]),
            ]
        )
    accepted, named, accepted_later, named_later = np.mean(rates, 0)
    assert max(accepted, accepted_later) <= 0.08 and named >= 0.9 and named_later >= 0.82


@pytest.mark.parametrize("recipe", ["raw", "lda+normalize"])
def test_the_rate_holds_as_the_gallery_grows(recipe):
    rates = []
    for seed in range(8):
        X, y = blobs(3600, 12, 600, seed, apart=2.5)
        model = nearfar.Recognizer(recipe, false_accept=0.05).fit(X[y < 40], y[y < 40])
        before, grown = np.mean(model.predict(X[y >= 400]) != -1), (y >= 40) & (y < 400)
        rates.append([before, np.mean(model.enroll(X[grown], y[grown]).predict(X[y >= 400]) != -1)])
    assert np.mean(rates, 0).min() > 0.005 and np.mean(rates, 0).max() < 0.08


def test_strangers_in_the_command(command):
    X, y = blobs(400, 12, 40, apart=5)
    table = command.table("known.csv", X[y < 30], y[y < 30])
    command("fit", table, "-r", "raw", "--false-accept", 0.05, "-o", "model")
    rows = {
        name: command.table(f"{name}.csv", X[[row]])
        for name, row in [("a", 0), ("b", 40), ("c", 1), ("stranger", 35)]
    }
    found = command.json("predict", "model", *rows.values())["predictions"]
    assert [row["label"] for row in found] == ["0", "0", "1", None]
    assert "unknown" in command("predict", "model", rows["stranger"]).stdout
    assert [command.json("verify", "model", rows["a"], rows[other])["same"] for other in "bc"] == [
        True,
        False,
    ]
    assert (
        "cannot support"
        in command("fit", table, "--false-accept", 0.001, "-o", "other", status=1).stderr
    )

    [result] = command.json(
        "evaluate", table, "-r", "raw", "--false-accept", 0.05, "--report", "out"
    )["results"]
    assert result["open_set"]["false_accept"] < 0.15 and result["open_set"]["named"] > 0.95
    assert (command.folder / "out/open-set.svg").exists()


def test_a_rate_needs_classes_to_play_strangers():
    with pytest.raises(ValueError, match="at least 6 classes"):
        nearfar.Recognizer(false_accept=0.1).fit(*blobs())
    model = nearfar.Recognizer("raw", false_accept=0.1, unknown_label="who?").fit(
        *blobs(200, 8, 10, apart=9)
    )
    X, _ = blobs(200, 8, 10, apart=9)
    assert model.predict([X[3], X[3] + 500]).tolist() == [3, "who?"]
    assert model.verify(X[:2], X[[10, 10]]).tolist() == [True, False]


@pytest.mark.parametrize(
    "recipe", ["standardize+pca(energy=0.9)+lsda+lmnn", "lda+normalize", "raw"]
)
def test_exports_agree_with_transform(command, recipe):
    X, y = blobs(300, 12, 5)
    X = (X + 1e4 * ("raw" not in recipe)).astype("f4")
    model = nearfar.Recipe(recipe).fit(X, y)
    model.save(command.folder / "model")
    expected = model.transform(X)
    close = {"atol": 1e-5 * np.abs(expected).max(), "rtol": 0}
    for name in ("p.onnx", "p.npz", "p.mat"):
        command("export", "model", "-o", name)

    onnx.checker.check_model(command.folder / "p.onnx", full_check=True)
    session = onnxruntime.InferenceSession(command.folder / "p.onnx")
    np.testing.assert_allclose(session.run(["embedding"], {"samples": X})[0], expected, **close)
    for arrays in (scipy.io.loadmat(command.folder / "p.mat"), np.load(command.folder / "p.npz")):
        projection = faiss.LinearTransform(12, expected.shape[1], True)
        faiss.copy_array_to_vector(arrays["components"].astype("f4").ravel(), projection.A)
        faiss.copy_array_to_vector(arrays["offset"].astype("f4").ravel(), projection.b)
        projection.is_trained = True
        found = projection.apply((X - arrays["mean"]).astype("f4"))
        if arrays["normalize"].item():
            faiss.normalize_L2(found)
        np.testing.assert_allclose(found, expected, **close)


def test_a_stage_that_cannot_be_exported_is_named(command):
    X, y = blobs(60, 30)
    nearfar.Recipe("hog+lda").fit(X.reshape(-1, 6, 5), y).save(command.folder / "model")
    assert "stage hog" in command("export", "model", "-o", "p.onnx", status=1).stderr
    assert not (command.folder / "p.onnx").exists()


def test_the_deep_features_example(data):
    rows = runpy.run_path(str(ROOT / "examples/deep_features.py"))["compare"](
        data / "amazon_googlenet.mat"
    )
    assert [row[0] for row in rows][:2] == ["raw", "pca(n_components=32)"]
    assert all(seen > 0.9 and unseen > 0.5 for _, _, seen, unseen in rows)


def test_many_places_are_ranked_as_few_are():
    X, y = blobs(400, 5, 40)
    model = nearfar.Recognizer("raw", k=3).fit(X[:300].round(), y[:300])
    for few, many in zip(
        model.rank(X[300:].round(), 8), model.rank(X[300:].round(), 99), strict=True
    ):
        np.testing.assert_array_equal(few, many[:, :8])


def test_ties_do_not_count_as_wins():
    random = np.random.default_rng(0)
    [found] = nearfar.evaluate(
        random.integers(0, 2, (400, 2)), random.integers(0, 4, 400), []
    ).results
    assert found["recognition"]["rank"][0] == pytest.approx(found["accuracy"], abs=0.05)


def test_auto_finds_a_few_labels_among_many_rows():
    X, y = blobs(9000, 4, 2, apart=5)
    assert (
        nearfar.Recognizer(unlabelled=-1).fit(X, np.where(np.arange(9000) < 4, y, -1)).score(X, y)
        > 0.95
    )
