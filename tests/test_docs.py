"""The commands and Python in the docs run, in a folder that holds the demo's patient table."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

from support import ROOT, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def name(page):
    return str(page.relative_to(ROOT))


@pytest.fixture(scope="module")
def patients(tmp_path_factory):
    path = tmp_path_factory.mktemp("demo") / "patients.csv"
    run("demo", path)
    return path


@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(p.read_text())], ids=name)
def test_examples_run(page, patients, tmp_path, monkeypatch):
    shutil.copy(patients, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IMPACTIBILITY_WORKSPACE", str(tmp_path / "workspace"))
    blocks = BLOCK.findall(page.read_text())
    console = "".join(text for kind, text in blocks if kind == "console").replace("\\\n", "")
    for line in re.findall(r"^\$ impactibility (.*)", console, re.MULTILINE):
        command, _, target = line.partition(" > ")
        printed = run(*shlex.split(command, comments=True)).stdout
        if target:
            (tmp_path / target.strip()).write_text(printed)
    script = "".join(text for kind, text in blocks if kind == "python")
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [each for each in targets if not (page.parent / each).exists()] == []
