"""Reports and studies, read as a browser, LaTeX and a spreadsheet read them."""

import csv
import os
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import ROOT, blobs

LABELS = ["=1+1", "<b>", "50%_a", "</svg><script>document.title='broken'</script>"]


def program(name):
    path = shutil.which(name)
    if not path:
        assert not os.environ.get("CI"), f"CI needs {name}"
        pytest.skip(f"{name} is not installed")
    return path


@pytest.fixture
def report(command):
    X, y = blobs(120, 30, 4, apart=0.4)
    table = command.table("<i>.csv", X, np.array(LABELS)[y])
    recipes = ["-r", "lge_mmc(k_between=1..3)", "-r", "lda"]
    command(
        "evaluate",
        table,
        *recipes,
        "--image-shape",
        "5x6",
        "--train-per-class",
        "5,9",
        "--seed",
        7,
        "--report",
        "out",
    )
    return command.folder / "out"


def test_a_report_has_all_of_its_parts(report):
    figures = "dimension-5 training-size sweep-1 embedding-1 confusions-1 directions-1 mistakes-1"
    figures += " roc rank recall"
    for name in figures.split():
        assert len(ElementTree.parse(report / f"{name}.svg").getroot()) > 3
    texts = [
        text.text.strip()
        for text in ElementTree.parse(report / "confusions-1.svg").iterfind(".//{*}text")
    ]
    assert set(LABELS[:3]) <= set(texts)
    rows = list(csv.DictReader((report / "results.csv").read_text("utf-8").splitlines()))
    assert [row["recipe"] for row in rows[:2]] == ["raw", "lge_mmc(k_between=1)"]
    assert "| lge\\_mmc(k\\_between=1) |" in (report / "results.md").read_text("utf-8")


def test_a_browser_shows_the_page_without_the_network(report, tmp_path):
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --enable-logging=stderr --dump-dom"
    flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    words = [program("chromium"), *flags.split(), f"--user-data-dir={tmp_path / 'profile'}"]
    shown = subprocess.run(
        [*words, (report / "index.html").as_uri()], capture_output=True, text=True, timeout=120
    )
    assert shown.stdout.count("<svg") == len(list(report.glob("*.svg")))
    assert (
        "seed 7" in shown.stdout
        and "--train-per-class" in shown.stdout
        and "&lt;b&gt;" in shown.stdout
    )
    assert not any(tag in shown.stdout for tag in ("<script", "<b>", "<i>"))
    # The page's policy forbids every request, and the browser logs each one that it blocks.
    assert "default-src 'none'" in shown.stdout and "CONSOLE" not in shown.stderr


def test_latex_compiles_with_users_text(command):
    table = command.table("table.csv", *blobs())
    names = [*LABELS[:3], "[a]&{b}#$~^|", "*"]
    names.append(
        "pca(energy=0.98)+lsda(k_within=64,shrinkage=0,n_components=37)+lmnn(k=5,push=0.8)"
    )
    methods = ",".join(
        f"{{name='{name}',recipe='lmmde(k={k})'}}" for k, name in enumerate(names, 1)
    )
    study = f"title='t'\n[[experiment]]\nname='e'\ntitle='e'\ndata='{table}'\nmethods=[{methods}]"
    (command.folder / "study.toml").write_text(study)
    command("study", "study.toml", "--data", ".", "--report", "out")
    assert "'=1+1" in (command.folder / "out/e-paper.csv").read_text("utf-8")

    body = r"\noindent\input{out/e-paper}\par\hfuzz=\maxdimen\input{out/e-results}"
    (command.folder / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    )
    subprocess.run(
        [program("pdflatex"), "-halt-on-error", "paper"],
        cwd=command.folder,
        check=True,
        stdin=subprocess.DEVNULL,
    )
    assert "Overfull" not in (command.folder / "paper.log").read_text("latin-1")


def test_a_report_overwrites_only_a_report(command, report):
    command("evaluate", "<i>.csv", "--report", report)
    (command.folder / "index.html").write_text("mine")
    assert "not a report's" in command("evaluate", "<i>.csv", "--report", ".", status=2).stderr


def test_ladp_passes_both_toys(command):
    found = command.json("study", ROOT / "studies/ladp.toml", "--only", "three-classes,two-columns")
    first, second = ([result["angle"] for result in toy["results"]] for toy in found["experiments"])
    assert first[0] > 80 and first[1] < 20
    assert second[0] < 10 and second[1] >= 50


def test_a_study_says_what_file_it_needs(command):
    messages = command("study", ROOT / "studies/cascade.toml", "--data", ".", status=1).stderr
    assert "PIE_32x32.mat. PIE may not be passed on" in messages


@pytest.mark.parametrize("name", ["lmmde", "lge_mmc", "ladp", "cascade", "extensions"])
def test_every_study_runs(command, data, name):
    found = command.json(
        "study", ROOT / f"studies/{name}.toml", "--data", data, "--splits", 1, "--report", "out"
    )
    for experiment in found["experiments"]:
        assert bool(experiment["missing"]) == (experiment["name"] in ("ar", "feret", "pie"))
        assert not any(result.get("failures") for result in experiment["results"])
    assert "<table>" in (command.folder / "out/index.html").read_text("utf-8")
