"""The docs' examples run, their links lead somewhere, and their generated parts are current."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from docs.generate import refreshed

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FENCE = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)
RUN_COMMAND = """
from itinerant.cli import main as _main
assert not _main({!r}, standalone_mode=False)
"""


def script_of(page):
    """One program that does what a reader of `page` would: save its files, run its code and its commands."""
    parts = []
    for language, title, body in FENCE.findall(page.read_text(encoding="utf-8")):
        if title:
            parts.append(f"__import__('pathlib').Path({title!r}).write_text({body!r}, encoding='utf-8')")
        elif language == "python":
            parts.append(body)
        elif language == "sh":
            commands = [shlex.split(line, comments=True) for line in body.replace("\\\n", "").splitlines()]
            parts += [RUN_COMMAND.format(words[1:]) for words in commands if words[:1] == ["itinerant"]]
    return "\n".join(parts)


@pytest.mark.parametrize("page", [page for page in PAGES if script_of(page)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    environment = os.environ | {"MPLBACKEND": "agg"}
    done = subprocess.run(
        [sys.executable, "-c", script_of(page)], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_generated_parts(page):
    text = page.read_text(encoding="utf-8")
    assert refreshed(text) == text, "Run: uv run python docs/generate.py"
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)", FENCE.sub("", text)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
