"""The docs' examples run, their links lead somewhere, and their generated parts are current."""

import doctest
import os
import re
import shlex
import subprocess
import sys
import tomllib
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import pytest

from docs.generate import refreshed
from itinerant.visualization.typeset import picture

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FENCE = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)
SOURCES = {
    ".".join(("itinerant", *path.relative_to(ROOT).with_suffix("").parts)).removesuffix(".__init__"): path
    for folder in ("agents", "analysis", "batch", "files", "model", "visualization")
    for path in sorted((ROOT / folder).rglob("*.py"))
}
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


def text_of(name):
    return (ROOT / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("module", [name for name, path in SOURCES.items() if ">>> " in text_of(path)])
def test_examples_in_docstrings_run(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, tried = doctest.testmod(import_module(module), verbose=False)
    assert tried and not failed


def test_the_site_leads_to_every_page():
    navigation = str(tomllib.loads(text_of("zensical.toml"))["project"]["nav"])
    assert sorted(re.findall(r"[\w-]+\.md", navigation)) == sorted(
        page.name for page in ROOT.glob("docs/*.md")
    )


def test_the_reference_has_every_public_name_and_each_has_a_docstring():
    reference = text_of("docs/reference.md")
    public = [
        name for module, path in SOURCES.items() if path.stem == "__init__" for name in exported(module)
    ]
    for page in ROOT.glob("docs/*.*[db]"):  # pages and notebooks
        for names in re.findall(r"from itinerant\S* import ([\w, ]+)", text_of(page)):
            public += names.split(", ")
    assert [name for name in public if not re.search(rf"[.`]{name}(`|$)", reference, re.M)] == []
    for name, members in re.findall(r"^::: (\S+)(?:\n.*members: \[(.*)\])?", reference, re.MULTILINE):
        for each in (name, *(f"{name}.{member}" for member in re.findall(r"\w+", members))):
            assert resolve_name(each).__doc__, each


def exported(module):
    return getattr(import_module(module), "__all__", ())


def test_formulas_stand_on_one_page_and_can_be_typeset():
    blocks = [body for kind, _, body in FENCE.findall(text_of("docs/equations.md")) if kind == "formula"]
    formulas = "".join(blocks).splitlines()
    assert len(formulas) > 40 and all(map(picture, formulas))
    others = "".join(text_of(page) for page in PAGES if page.name != "equations.md")
    assert [formula for formula in formulas if formula in others] == []


def test_the_primer_s_table_is_what_the_model_gives():
    scope = {}
    exec(script_of(ROOT / "docs/primer.md"), scope)
    fresh = scope["model"].explain("Ann").choices
    scope["model"].agent_at("Ann").stamina = 0.6
    found = {
        "Empowerment risk": [each.terms["empowerment_risk"] for each in fresh],
        "Stamina risk": [each.terms["stamina_risk"] for each in fresh],
        "Information": [-each.terms["trust_information"] for each in fresh],
        "G": [each.free_energy for each in fresh],
        "Chance": [each.probability for each in fresh],
        "Chance, with stamina at 0.6": [each.probability for each in scope["model"].explain("Ann").choices],
    }
    for row, values in found.items():
        assert " | ".join(["", row, *(f"{value:.2f}" for value in values), ""]).strip() in text_of(
            "docs/primer.md"
        )
