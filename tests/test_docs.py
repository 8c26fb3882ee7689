"""The commands that the docs show, run as a reader would, and the links between the pages."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support import REPOSITORY, needs

PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (.*?)(?:  # exits (\d+))?$", re.MULTILINE)


def with_commands(page):
    text = page.read_text()
    marks = [needs("g++")] if re.search(r"^\$ .*\.cpp", text, re.MULTILINE) else []
    return [pytest.param(page, id=page.name, marks=marks)] if "```console" in text else []


@pytest.mark.parametrize("page", [param for page in PAGES for param in with_commands(page)])
def test_a_pages_commands_end_as_it_says(page):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for language, title, text in BLOCK.findall(page.read_text()):
        if title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(text)
        for command, status in COMMAND.findall(text) if language == "console" else []:
            done = subprocess.run(
                command, shell=True, env={**os.environ, "PATH": path}, capture_output=True
            )
            said = (done.stdout + done.stderr).decode()
            assert done.returncode == int(status or 0), f"{command}\n{said}"
            assert "Traceback" not in said, f"{command}\n{said}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", BLOCK.sub("", page.read_text())):
        name, _, anchor = target.partition("#")
        file = page.parent / name if name else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
            assert anchor in slugs, target
