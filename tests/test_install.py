"""The package works once installed, in a folder that has someone's own model.py and agents.py."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
import time
import urllib.request
from pathlib import Path

import pytest

from itinerant.model import WorkshopModel

ROOT = Path(__file__).parents[1]
FOLDERS = ("agents", "analysis", "batch", "cli", "files", "model", "visualization")
pytestmark = [
    pytest.mark.skipif(not shutil.which("uv"), reason="needs uv on PATH"),
    pytest.mark.xdist_group("install"),
]


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def install(folder, editable=False):
    """An environment with its own itinerant, editable or from a git URL, and this one's dependencies."""
    source, environment, work = folder / "source", folder / "environment", folder / "work"
    for name in (*FOLDERS, "examples/gallery"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    git = ("git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.org")
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Test"]):
        run(*git, *arguments)
    run("uv", "venv", "--python", sys.executable, environment)
    what = ["-e", source] if editable else [f"git+{source.as_uri()}"]
    run("uv", "pip", "install", "--python", environment, "--no-deps", *what, cwd=folder)
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    for name in ("etc", "share"):  # where the widgets' scripts are
        (environment / name).symlink_to(Path(sys.prefix) / name)
    work.mkdir()
    for name in ("model.py", "agents.py"):
        (work / name).write_text("raise RuntimeError('not part of itinerant')")
    return environment / "bin/itinerant", packages, work


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return install(tmp_path_factory.mktemp("install"))


def test_every_source_file_is_installed_under_one_name(installed):
    _, packages, _ = installed
    files = [
        path for name in FOLDERS for path in (ROOT / name).rglob("*.*") if "__pycache__" not in path.parts
    ]
    assert [path for path in files if not (packages / "itinerant" / path.relative_to(ROOT)).exists()] == []
    assert not any((packages / name).exists() for name in FOLDERS)


def test_run(installed):
    program, _, work = installed
    model = WorkshopModel(rng=1)
    model.run_for(400)
    summary = json.loads(run(program, "run", "workshop", "--seed", 1, "--json", cwd=work))
    assert summary["preference_rise"] == model.summary()["preference_rise"]


def test_an_editable_install_has_the_gallery_and_follows_edits(tmp_path):
    program, _, work = install(tmp_path, editable=True)
    with (tmp_path / "source/examples/gallery/voter.py").open("a") as file:
        file.write("# edited\n")
    run(program, "new", "mine", "--like", "voter", cwd=work)
    assert (work / "mine.py").read_text().endswith("# edited\n")
    assert "n_agents" in run(program, "params", "voter", cwd=work)


def test_app(installed):
    program, _, work = installed
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    server = subprocess.Popen(
        [program, "app", "--port", str(port), "--no-open"], cwd=work, start_new_session=True
    )
    opener, page = urllib.request.build_opener(urllib.request.ProxyHandler({})), b""
    try:
        for _ in range(240):
            try:
                page = opener.open(f"http://localhost:{port}", timeout=60).read()
                break
            except OSError:
                assert server.poll() is None
                time.sleep(0.5)
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()
    assert b"solara" in page


def test_a_bare_import_from_the_checkout_is_refused():
    done = subprocess.run([sys.executable, "-c", "import agents"], cwd=ROOT, capture_output=True, text=True)
    assert "Import this package as `itinerant.agents`" in done.stderr
