"""Tuning, few labels, pictures as matrices, cleaning, kernels, own graphs and constraints."""

import nearfar
import numpy as np
import pytest
import reference
from helpers import accuracy, blobs, geometry
from sklearn.preprocessing import scale


def test_tuning_picks_what_validation_would(digits):
    X, y = digits[0][:600], digits[1][:600]
    tuned = nearfar.Recipe("mmc(alpha=[3000,1],n_components=[2,20,3])").fit(X, y)
    assert tuned.recipe_ == "mmc(alpha=1,n_components=20)"
    assert nearfar.MMC(alpha=[3000, 1], n_components=20).fit(X, y).recipe_.count("alpha=1") == 1


def test_tune_uses_declared_ranges_and_keeps_given_values(wine):
    chosen = nearfar.Recipe("tune(lge_mmc(k_between=3))").fit(*wine).recipe_
    assert chosen.startswith("lge_mmc(k_between=3,k_within=") and "mu=" in chosen
    fixed = [accuracy(f"mmc(alpha={alpha})", *wine, train_per_class=30) for alpha in (0.3, 3, 30)]
    assert accuracy("tune(mmc)", *wine, train_per_class=30) > max(fixed) - 2


def gain_from_unlabelled_rows(stage, X, y):
    gains = []
    for seed in range(10):
        train, test = np.array_split(np.random.default_rng(seed).permutation(len(y)), 2)
        kept = np.concatenate([train[y[train] == label][:2] for label in np.unique(y)])
        few = nearfar.Recognizer(stage).fit(X[kept], y[kept])
        more = nearfar.Recognizer(stage, unlabelled=-1).fit(
            X[train], np.where(np.isin(train, kept), y[train], -1)
        )
        gains.append(more.score(X[test], y[test]) - few.score(X[test], y[test]))
    return 100 * np.mean(gains)


@pytest.mark.parametrize("stage", ["lda", "lsda", "lge_mmc", "ladp"])
def test_unlabelled_rows_help_on_digits(stage, digits):
    assert gain_from_unlabelled_rows(stage, *digits) >= 1.5


@pytest.mark.parametrize("stage", ["lda", "lsda", "lge_mmc", "ladp"])
def test_unlabelled_rows_help_on_coil(stage, data):
    coil = nearfar.read(data / "COIL20.mat")
    assert gain_from_unlabelled_rows(stage, coil.data, coil.target.astype(int)) >= 1.5


def test_empty_cells_and_a_second_file_are_both_unlabelled_rows(command):
    X, y = blobs()
    command("fit", command.table("all.csv", X, [*y[:12], *[""] * 78]), "-r", "lda", "-o", "cells")
    few, rest = command.table("few.csv", X[:12], y[:12]), command.table("rest.csv", X[12:])
    assert (
        command.json("fit", few, "--unlabelled", rest, "-r", "lda", "-o", "files")["gallery"][
            "samples"
        ]
        == 12
    )
    expected = nearfar.LDA(unlabelled=-1).fit(X, [*y[:12], *[-1] * 78]).components_
    for name in ("cells", "files"):
        np.testing.assert_allclose(
            nearfar.load(command.folder / name).components_, expected, atol=1e-12
        )
    assert not np.allclose(expected, nearfar.LDA().fit(X[:12], y[:12]).components_, atol=1e-3)


def test_two_sided_matches_a_dense_alternation():
    X, y = blobs(60, 42, 4)
    pictures = (X - X.mean(0)).reshape(60, 7, 6)

    def side(lines, count):
        scatters = [reference.class_scatters(lines[:, line], y) for line in range(lines.shape[1])]
        return np.linalg.qr(reference.ratio(*np.sum(scatters, 0), 0.1)[:, :count])[0]

    left = np.eye(7)
    for _ in range(2):
        right = side(left.T @ pictures, 2)
        left = side((pictures @ right).transpose(0, 2, 1), 3)
    found = nearfar.Recipe("two_sided(lda(shrinkage=0.1),width=2,height=3)").fit_transform(
        pictures, y
    )
    np.testing.assert_allclose(
        np.abs(found), np.abs(left.T @ pictures @ right).reshape(60, 6), atol=1e-8
    )


def test_two_sided_on_full_size_orl(command, data):
    recipes = [f"two_sided({stage})" for stage in ("lda", "ladp", "lge_mmc")]
    found = command.accuracies(data / "orl", recipes, "--train-per-class", 3, "--splits", 20)
    assert min(found[recipe] for recipe in recipes) >= found["raw"]
    # Beside the mean picture, which both forms keep, it stores (92 + 112) x 16 numbers.
    for name, recipe in [("matrix", "two_sided(lda)"), ("vector", "lda")]:
        command("fit", data / "orl", "-r", recipe, "--no-gallery", "-o", name)
    matrix, vector = (
        (command.folder / name).stat().st_size - 8 * 92 * 112 for name in ("matrix", "vector")
    )
    assert vector >= 50 * matrix


@pytest.mark.parametrize("stage", ["raw", "lda"])
def test_clean_recovers_from_wrong_labels(stage, digits):
    (X, y), scores = digits, []
    for seed in range(5):
        random = np.random.default_rng(seed)
        train, test = np.array_split(random.permutation(len(y)), 2)
        flipped = random.random(len(train)) < 0.1
        noisy = np.where(flipped, (y[train] + random.integers(1, 10, len(train))) % 10, y[train])
        models = [
            nearfar.Recognizer(r).fit(X[train], labels)
            for labels in (y[train], noisy)
            for r in (stage, f"clean+{stage}")
        ]
        scores.append([100 * model.score(X[test], y[test]) for model in models])
        assert flipped[models[-1].left_out_].mean() > 0.85
    right, right_cleaned, wrong, wrong_cleaned = np.mean(scores, 0)
    assert right - right_cleaned <= 0.5 and wrong_cleaned - wrong >= (right - wrong) / 2


def test_clean_lists_what_it_left_out(command):
    X, y = blobs(apart=5)
    y[6] = 1
    shown = command("fit", command.table("table.csv", X, y), "-r", "clean+lda", "-o", "model")
    assert "left out: 7\n" in shown.stderr and "89 samples" in shown.stdout


def test_rbf_on_letter(data):
    letter = nearfar.read(data / "letter-recognition.data")
    model = nearfar.Recognizer("rbf+lda").fit(letter.data[:16000], letter.target[:16000])
    assert 1 - model.score(letter.data[16000:], letter.target[16000:]) <= 0.03


def lde_graphs(X, y):
    same = reference.same_class(y)
    return reference.either(reference.nearest(X, 5, same)), reference.either(
        reference.nearest(X, 10, ~same)
    )


def test_own_graphs_get_the_same_solver_file_and_evaluation(tmp_path):
    X, y = blobs(150, 8, 4, apart=0.5)
    expected = nearfar.LDE().fit_transform(X, y)
    nearfar.Recipe("graphs", graphs=lde_graphs).fit(X, y).save(tmp_path / "model")
    np.testing.assert_allclose(nearfar.load(tmp_path / "model").transform(X), expected, atol=1e-10)
    np.testing.assert_allclose(
        nearfar.Recipe("graphs").fit(X, y, graphs=lde_graphs(X, y)).transform(X),
        expected,
        atol=1e-10,
    )
    _, own, built_in = nearfar.evaluate(X, y, ["pca+graphs", "pca+lde"], graphs=lde_graphs).results
    assert own["per_split"] == built_in["per_split"]
    with pytest.raises(ValueError, match="shape"):
        nearfar.Recipe("graphs").fit(X, y, graphs=lde_graphs(X[:9], y[:9]))
    with pytest.raises(ValueError, match="needs a function"):
        nearfar.Recipe("graphs").fit(X, y)


def draw_triplets(rows, y, count, random):
    def pick(among):
        return random.choice(rows[among])

    anchors = random.choice(rows, count)
    return np.array(
        [[a, pick((y[rows] == y[a]) & (rows != a)), pick(y[rows] != y[a])] for a in anchors]
    )


def as_pairs(triplets):
    return np.array([pair for a, near, far in triplets for pair in ([a, near, 1], [a, far, 0])])


@pytest.mark.parametrize("stage", ["pairs", "triplets"])
def test_constraints_alone_improve_unseen_triplets(stage, digits, wine):
    for X, y in (digits, (scale(wine[0]), wine[1])):
        random = np.random.default_rng(0)
        given, unseen = (
            draw_triplets(rows, y, 600, random)
            for rows in np.array_split(random.permutation(len(y)), 2)
        )
        learned = nearfar.Recipe(stage).fit(
            X, **{stage: as_pairs(given) if stage == "pairs" else given}
        )
        right = [
            np.mean(np.less(*(((z[unseen[:, 0]] - z[unseen[:, j]]) ** 2).sum(1) for j in (1, 2))))
            for z in (X, learned.transform(X))
        ]
        assert right[1] > right[0] + 0.04


@pytest.mark.parametrize("stage", ["pairs", "triplets"])
def test_constraints_in_the_command(command, stage):
    X, y = blobs()
    triplets = draw_triplets(np.arange(90), y, 200, np.random.default_rng(0))
    given, from_one = (as_pairs(triplets), [1, 1, 0]) if stage == "pairs" else (triplets, 1)
    words = [
        "fit",
        command.table("rows.csv", X),
        "-r",
        stage,
        f"--{stage}",
        "given.csv",
        "-o",
        "model",
    ]
    np.savetxt(command.folder / "given.csv", given + from_one, "%d", ",")
    command(*words)
    command("transform", "model", "rows.csv", "-o", "out.npy")
    expected = nearfar.Recipe(stage).fit(X, **{stage: given}).transform(X)
    np.testing.assert_allclose(geometry(np.load(command.folder / "out.npy")), geometry(expected))
    np.savetxt(command.folder / "given.csv", [[1, 2, 1], [91, 2, 1]], "%d", ",")
    assert "2 names a row beyond the 90" in command(*words, status=1).stderr


def test_tuning_may_keep_more_dimensions_than_the_input_has():
    X, y = blobs(600, 3, 20, apart=2)
    assert nearfar.Recipe("rbf(landmarks=100,scale=[0.5,0.51])+lda").fit(X, y).n_components_ > 3
