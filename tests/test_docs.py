"""Every Python snippet and every `nearfar` command in the docs runs, page by page."""

import re
import shlex
import shutil

import pytest
from helpers import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL
    )


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("nearfar ")]


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if commands(page) or blocks(page, "python")],
    ids=lambda page: page.name,
)
def test_a_page_runs(page, command, monkeypatch, request):
    for folder in ("examples", "studies"):
        (command.folder / folder).symlink_to(ROOT / folder)
    if re.search(r"faces/|sets/", "".join(blocks(page, "sh") + blocks(page, "python"))):
        data = request.getfixturevalue("data")
        (command.folder / "sets").symlink_to(data)
        shutil.copytree(
            data / "orl", command.folder / "faces", ignore=shutil.ignore_patterns("s40", "10.pgm")
        )
        shutil.copytree(data / "orl/s40", command.folder / "newcomer")
        shutil.copy(data / "orl/s7/10.pgm", command.folder / "photo.pgm")
    for words in commands(page):
        # test_report.py runs every study; here one split shows that the call is right.
        command(*words, *["--splits", 1] * (words[0] == "study"))
    monkeypatch.chdir(command.folder)
    exec("".join(blocks(page, "python")), {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
