"""The command, run as a user runs it."""

import resource
import signal

import nearfar
import numpy as np
import pandas as pd
import pytest
import reference
import scipy.io
import scipy.stats
from helpers import ROOT, blobs
from PIL import Image

DIGITS = ROOT / "examples" / "digits.csv"
COMMANDS = (
    "evaluate fit transform predict enroll remove verify export study inspect stages completions"
)


@pytest.fixture
def table(command):
    return command.table("table.csv", *blobs(apart=2))


@pytest.fixture
def model(command, table):
    command("fit", table, "-r", "lda", "-o", "model")
    return "model"


def test_the_bundled_example(command):
    results = command.json("evaluate", DIGITS)["results"]
    assert [result["recipe"] for result in results][:3] == ["raw", "pca(energy=0.95)", "lda"]
    for result in results:
        assert 0.95 < result["accuracy"] == pytest.approx(np.mean(result["per_split"]))
        assert result["std"] == pytest.approx(np.std(result["per_split"], ddof=1))
        assert result["best_on_test"]["accuracy"] >= result["accuracy"]


def test_photos_in_folders(command):
    X, y = blobs(24, 120, apart=1)
    for number, (pixels, label) in enumerate(zip(X, y, strict=True)):
        folder = command.folder / "photos" / ["2", "10", "1"][label]
        folder.mkdir(parents=True, exist_ok=True)
        Image.fromarray((pixels.reshape(12, 10) * 20 + 128).astype("u1")).save(
            folder / f"{number}.png"
        )
    (folder / "notes.txt").write_text("stray")
    assert command.json("fit", "photos", "-r", "lge_mmc", "-o", "model")["labels"] == [
        "1",
        "2",
        "10",
    ]
    [found] = command.json("predict", "model", "photos/10/1.png", "--top", 3)["predictions"]
    assert (found["sample"], found["label"], len(found["top"])) == ("photos/10/1.png", "10", 3)
    assert found["distance"] < 1e-9


@pytest.mark.parametrize("extension", ["npy", "csv", "mat", "parquet"])
def test_transform_writes_what_python_computes(command, model, table, extension):
    path = command.folder / f"out.{extension}"
    command("transform", model, table, "-o", path)
    read = {
        "npy": np.load,
        "csv": lambda path: pd.read_csv(path).drop(columns="label"),
        "mat": lambda path: scipy.io.loadmat(path)["fea"],
        "parquet": lambda path: pd.read_parquet(path).drop(columns="label"),
    }[extension]
    np.testing.assert_allclose(read(path), nearfar.LDA().fit_transform(*blobs(apart=2)), atol=1e-12)


def test_columns_match_by_name(command, model, table):
    frame = pd.read_csv(command.folder / table, dtype=str)
    frame[frame.columns[::-1]].drop(columns="label").to_csv(
        command.folder / "probes.csv", index=False
    )
    assert command.json("predict", model, "probes.csv") == command.json("predict", model, table)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b,label\n1,nan,x\n2,3,y\n", 'column "b"'),
        ("a,b,label\n1,inf,x\n2,3,y\n", 'column "b"'),
        ("a,b,label\n", "no "),
        ("a,b,label\n1,2,x\n2,3,x\n", "one class"),
        ("a,b\n1.5,2.5\n2.5,3.5\n", "no labels"),
    ],
)
def test_bad_data_writes_nothing(command, content, message):
    (command.folder / "bad.csv").write_text(content)
    error = command("fit", "bad.csv", "-o", "model", status=1).stderr.splitlines()[-1]
    assert "bad.csv" in error and message in error
    assert [path.name for path in command.folder.iterdir()] == ["bad.csv"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("fit table.csv -o m -r lmmd", "Did you mean lmmde?"),
        ("fit table.csv -o m -r lmmde(kk=2)", "Did you mean k?"),
        ("fit table.csv -o m -r lmmde(mu=2)", "mu is 2, but must be a number from 0 to 1"),
        ("fit table.csv -o m -r pca(", "expected name=value at character 5"),
        ("fit table.csv -o m -r alternate(pca,lmnn)", "not one graph embedding"),
        ("fit table.csv -o m -r " + "tune(" * 9 + "lda" + ")" * 9, "limit of 8"),
        ("evaluate table.csv -r lsda(k_within=1..999,k_between=1..999)", "limit of 10000"),
        ("fit table.csv -o m.onnx", "not a .onnx file"),
        ("fit table.csv -o table.csv", "overwrite an input"),
        ("evaluate table.csv --folds 3 --first", "cannot be used with"),
        ("stages lnmn", "Did you mean"),
    ],
)
def test_wrong_calls_exit_with_2(command, table, words, message):
    assert message in command(*words.split(), status=2).stderr
    assert [path.name for path in command.folder.iterdir()] == [table]


def test_a_probe_of_the_wrong_size(command, model):
    np.save(command.folder / "probe.npy", np.ones((2, 5)))
    error = command("predict", model, "probe.npy", status=1).stderr
    assert "5" in error and "8" in error


def test_damaged_and_newer_models(command, model, table):
    whole = (command.folder / model).read_bytes()
    for content, message in [
        (whole[:-9], "damaged"),
        (whole[:-9] + b"x" + whole[-8:], "checksum"),
        (whole.replace(b"x3", b"x9"), "checksum"),
        (whole.replace(b'version\\":1', b'version\\":7'), "Upgrade"),
        (b"", "not a nearfar model"),
    ]:
        (command.folder / model).write_bytes(content)
        assert message in command("predict", model, table, status=1).stderr


def test_a_full_disk_leaves_the_old_model(command, model, table):
    before = (command.folder / model).read_bytes()

    def allow_little():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    command("fit", table, "-r", "raw", "-o", model, status=1, preexec_fn=allow_little)
    assert (command.folder / model).read_bytes() == before
    assert sorted(path.name for path in command.folder.iterdir()) == [model, table]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_fit_leaves_the_old_model(command, model, how):
    before = (command.folder / model).read_bytes()
    X, y = blobs(60_000, 60, 9, apart=0)
    np.savez(command.folder / "large.npz", X=X, y=y)
    process = command.start("fit", "large.npz", "-r", "lmnn", "-o", model)
    assert "large.npz" in process.stderr.readline()
    process.send_signal(how)
    messages = process.communicate(timeout=30)[1]
    assert how == signal.SIGKILL or (process.returncode, messages) == (1, "error: interrupted\n")
    assert (command.folder / model).read_bytes() == before


def test_one_seed_gives_one_result_on_any_threads(command):
    def run(*words):
        recipes = ["lmmde", "ladp", "lmnn(max_iter=9)"]
        return command.accuracies(DIGITS, recipes, "--train-per-class", 20, "--splits", 4, *words)

    assert run("--threads", 1) == run("--threads", 2) != run("--seed", 5)


def test_first_stored_and_given_splits_agree_with_the_reference(command):
    X, y = blobs(120, 8, 4, apart=0.6)
    scipy.io.savemat(command.folder / "all.mat", {"fea": X, "gnd": y[:, None]})
    (command.folder / "splits").mkdir()
    scipy.io.savemat(
        command.folder / "splits/1.mat", {"trainIdx": np.r_[1:41], "testIdx": np.r_[41:121]}
    )
    train, test = (
        command.table("train.csv", X[:40], y[:40]),
        command.table("test.csv", X[40:], y[40:]),
    )

    embedded = X @ reference.mmc(X[:40] - X[:40].mean(0), y[:40])[:, :6]
    curve = reference.accuracy_by_dimension(embedded[:40], y[:40], embedded[40:], y[40:])
    for words in (
        ["all.mat", "--first", "--train-per-class", 10],
        ["all.mat", "--split-files", "splits"],
        [train, "--test", test],
    ):
        found = command.json("evaluate", *words, "-r", "mmc( n_components=6 )")["results"][1]
        assert (found["recipe"], found["train_per_class"]) == ("mmc( n_components=6 )", 10)
        assert found["by_dimension"] == pytest.approx(curve)
        assert found["accuracy"] == curve[-1]
        assert found["best_on_test"] == {"accuracy": curve.max(), "dimension": curve.argmax() + 1}
        assert found["training_error"] == np.mean(
            reference.nearest(embedded[:40], 1).argmax(1) % 4 != y[:40]
        )


def test_sweeps_give_a_row_for_each_value_and_a_corrected_comparison(command):
    results = command.json(
        "evaluate", DIGITS, "-r", "lmmde(k=2..3,mu=[0.1,0.3])", "--train-per-class", "5,9"
    )["results"]
    recipes = ["raw", *(f"lmmde(k={k},mu={mu})" for k in (2, 3) for mu in (0.1, 0.3))]
    assert [(r["train_per_class"], r["recipe"]) for r in results] == [
        (n, r) for n in (5, 9) for r in recipes
    ]
    differences = np.subtract(results[1]["per_split"], results[0]["per_split"])
    t = differences.mean() / differences.std(ddof=1) / np.sqrt(1 / 10 + 1747 / 50)
    assert results[1]["versus_raw"]["p_value"] == pytest.approx(2 * scipy.stats.t.sf(abs(t), 9))


def test_nothing_is_learned_from_test_rows(command):
    """Labels that are pure noise can be fitted, but never predicted."""
    table = command.table("noise.csv", *blobs(200, 150, 4, apart=0))
    for words in (["--folds", 5], ["--unseen-classes", 2]):
        chance = 25 if "--folds" in words else 50
        found = command.accuracies(
            table, ["lda", "tune(lge_mmc)", "auto", "lmnn(max_iter=5)"], *words
        )
        assert max(found.values()) < chance + 9


def test_a_failed_recipe_is_never_averaged(command, table):
    words = ["evaluate", table, "-r", "lpp(radius=1.9)", "--train-per-class", 4]
    found = command.json(*words)["results"][1]
    assert 0 < len(found["failures"]) == found["per_split"].count(None) < 10
    assert found["accuracy"] is found["best_on_test"] is None
    shown = command(*words)
    assert "failed on" in shown.stdout and "no two samples lie within the radius" in shown.stderr


def test_duplicates_across_a_split_are_reported(command):
    X, y = blobs(30)
    X[27], X[4], X[28] = X[0], X[1], X[25]
    found = command.json(
        "evaluate", command.table("twins.csv", X, y), "--first", "--train-per-class", 5
    )
    assert found["duplicates"] == [[0, 27]]


@pytest.mark.parametrize("name", COMMANDS.split())
def test_every_help_has_an_example(command, name):
    assert f"Example:\n  nearfar {name}" in command(name, "--help").stdout


def test_completions(command):
    assert "--train-per-class" in command("completions", "bash").stdout


def test_an_evaluation_without_any_result_fails(command):
    table = command.table("few.csv", *blobs(100, 8, 10))
    words = ["-r", "lda", "--false-accept", 0.05, "--train-per-class", 5, "--splits", 2]
    shown = command("evaluate", table, *words, status=1).stderr
    assert "35 training samples cannot support" in shown and "every recipe failed" in shown
