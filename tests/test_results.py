"""The figures that the project promises, on the benchmark sets."""

import shutil

import nearfar
import numpy as np
import pytest
import reference
from helpers import accuracy, reference_with_defaults

EXACT_STAGES = "pca mmc lda lpp slpp npe udp cmvm mfa lde lfda lsda lmmde lge_mmc ladp"
EXACT = {
    2: "67.96 71.60 80.30 61.71 80.57 67.39 61.68 56.03 80.40 80.54 77.04 77.19 75.50 80.68 75.17",
    4: "82.63 88.97 94.17 78.88 94.03 82.91 81.53 75.77 94.07 94.08 92.98 93.24 90.91 93.11 91.39",
}
BARE_STAGES = ["raw", "lda", "mfa", "lfda", "lsda", "lmmde", "lge_mmc", "ladp"]
BARE = {
    ("ORL_32x32", 2): [70.7, 82.2, 82.4, 75.5, 81.2, 75.3, 82.1, 76.7],
    ("ORL_32x32", 5): [87.8, 97.3, 97.1, 95.5, 97.1, 94.0, 94.3, 95.9],
    ("Yale_32x32", 4): [52.0, 71.3, 70.6, 67.0, 70.7, 55.8, 67.7, 66.8],
    ("YaleB_32x32", 10): [44.3, 82.7, 82.5, 82.7, 82.6, 76.9, 72.0, 80.9],
    ("COIL20", 4): [80.9, 83.2, 83.5, 83.9, 83.2, 81.9, 83.8, 80.6],
    ("Isolet", 4): [68.8, 85.4, 85.5, 78.7, 84.2, 79.6, 83.8, 82.8],
    ("Isolet", 20): [80.6, 93.7, 93.0, 91.7, 94.0, 92.3, 90.9, 92.6],
}


@pytest.mark.parametrize("size", EXACT)
def test_the_reference_figures_on_stored_splits(command, data, size):
    def recipe(name):
        shrinkage = "" if name in ("pca", "mmc", "lmmde", "lge_mmc") else ",shrinkage=0.1"
        return f"pca(energy=0.95)+{name}(n_components=30{shrinkage})"

    recipes = [recipe(name) for name in EXACT_STAGES.split()]
    found = command.accuracies(
        data / "ORL_32x32.mat", recipes, "--split-files", data / f"splits/ORL/{size}Train"
    )
    assert [found[recipe] for recipe in recipes] == pytest.approx(
        [*map(float, EXACT[size].split())], abs=0.15
    )


def assert_reaches(found, published):
    """The published figures come from 10 other splits. The next test removes that noise."""
    assert min(np.subtract(found, published)) >= -2, found


@pytest.mark.parametrize("stage", BARE_STAGES[1:])
@pytest.mark.parametrize(("name", "size"), [("ORL_32x32", 2), ("Yale_32x32", 4), ("wine", 30)])
def test_every_default_scores_as_the_reference_on_the_same_split(data, wine, name, size, stage):
    table = None if name == "wine" else nearfar.read(data / f"{name}.mat")
    X, y = (table.data.astype(float), table.target) if table else wine
    random = np.random.default_rng(0)
    train = np.concatenate(
        [random.choice(np.flatnonzero(y == c), size, False) for c in np.unique(y)]
    )
    known = y[train]
    embedded = X @ reference_with_defaults(stage, X[train], known)[0]
    embedded = embedded[:, : reference.default_dimension(embedded[train], known)]
    expected = np.mean(reference.predict(embedded[train], known, embedded) == y)
    assert nearfar.Recognizer(stage).fit(X[train], known).score(X, y) == pytest.approx(expected)


@pytest.mark.parametrize(("name", "size"), BARE)
def test_the_reference_figures_with_every_default(command, data, name, size):
    found = command.accuracies(
        data / f"{name}.mat", BARE_STAGES, "--train-per-class", size, "--splits", 20
    )
    assert_reaches(list(found.values()), BARE[name, size])


def test_the_reference_figures_on_tables(digits, wine):
    for table, size, published in [
        (digits, 140, [98.8, 96.1, 98.3, 97.8, 98.1, 98.6, 98.7, 96.1]),
        (wine, 30, [71.6, 97.4, 96.8, 96.4, 96.7, 91.1, 92.7, 91.7]),
    ]:
        found = [accuracy(name, *table, train_per_class=size, splits=20) for name in BARE_STAGES]
        assert_reaches(found, published)


def test_the_tenth_photos_are_named(command, data):
    shutil.copytree(data / "orl", command.folder / "nine", ignore=shutil.ignore_patterns("10.pgm"))
    command("fit", "nine", "-r", "lge_mmc", "-o", "model")
    photos = sorted(data.glob("orl/*/10.pgm"))
    predictions = command.json("predict", "model", *photos)["predictions"]
    assert (
        sum(
            found["label"] == photo.parent.name
            for found, photo in zip(predictions, photos, strict=True)
        )
        >= 36
    )


def test_lge_mmc_reaches_its_paper(command, data):
    for size, paper in enumerate([75.53, 86.00, 91.65, 94.17, 96.53], 2):
        recipe = f"pca(energy=0.95)+lge_mmc(k_within={size - 1},n_components=50)"
        words = ["--image-shape", "46x56", "--train-per-class", size, "--splits", 50]
        curve = command.json("evaluate", data / "orl", "-r", recipe, *words)["results"][1][
            "by_dimension"
        ]
        assert 100 * max(curve[1::2]) >= paper - 0.4


@pytest.mark.parametrize(
    ("name", "size"), [("ORL_32x32", 2), ("ORL_32x32", 5), ("YaleB_32x32", 10)]
)
def test_a_metric_after_lsda_does_no_harm(command, data, name, size):
    found = command.accuracies(
        data / f"{name}.mat",
        ["lsda", "lsda+lmnn", "alternate(lsda,lmnn)"],
        "--train-per-class",
        size,
    )
    assert min(found["lsda+lmnn"], found["alternate(lsda,lmnn)"]) >= found["lsda"] - 0.5


@pytest.mark.parametrize(("name", "size"), [("ORL_32x32", 2), ("Yale_32x32", 4)])
def test_metric_learners_generalise_from_few_samples(command, data, name, size):
    recipes = ["lmnn", "lmnn(regularization=0.3)", "nca", "nca(regularization=0.01)"]
    recipes += ["nca(max_iter=100)"]
    found = command.accuracies(data / f"{name}.mat", recipes, "--train-per-class", size)
    lmnn, usual_lmnn, nca, usual_nca, converged_nca = (found[recipe] for recipe in recipes)
    assert lmnn >= usual_lmnn - 1 and nca >= usual_nca - 1, "validation must do no harm"
    assert nca >= converged_nca + 2


@pytest.mark.parametrize(("size", "most"), [(30, 8.03), (40, 6.49)])
def test_the_cascade_beats_its_embedding(command, data, size, most):
    lsda = "lsda(k_within=64,shrinkage=0,n_components=37)"
    recipes = [
        f"pca(energy=0.98)+{rest}" for rest in (lsda, f"{lsda}+lmnn", f"alternate({lsda},lmnn)")
    ]
    words = ["--split-files", data / f"splits/YaleB/{size}Train", "--splits", 35, "-k", 3]
    found = command.accuracies(data / "YaleB_32x32.mat", recipes, *words)
    alone, *cascades = (100 - found[recipe] for recipe in recipes)
    assert np.max(cascades) < alone and np.max(cascades) <= most


def test_the_yale_photos_have_nine_twins(command, data):
    assert (
        len(
            command.json(
                "evaluate", data / "yale", "-r", "raw", "--train-per-class", 5, "--splits", 20
            )["duplicates"]
        )
        == 9
    )
