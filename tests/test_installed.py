"""The main job, from a built wheel in an environment of its own."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from agent_mem import __version__
from tests.harness import REPOSITORY, git

DECISION = "Chose PKCE because the mobile app cannot keep a secret"
PROBLEM, RESOLUTION = "Double bookings under load", "An exclusion constraint on berth and time"


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", timeout=120, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture
def scripts(tmp_path, monkeypatch):
    """The folder of the installed executables. Nothing is fetched: the dependencies are this environment's."""
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path / "dist", REPOSITORY)
    (wheel,) = (tmp_path / "dist").iterdir()
    root = tmp_path / "venv"
    venv.create(root, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": root, "platbase": root})
    pip = (sys.executable, "-m", "pip", "--python", root, "--isolated", "--disable-pip-version-check")
    run(*pip, "install", "--no-deps", "--no-index", wheel)
    # A folder named in a .pth file has its own .pth files ignored, so an editable checkout stays out of sight.
    Path(paths["purelib"], "dependencies.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
    monkeypatch.delenv("PYTHONPATH", raising=False)
    return Path(paths["scripts"])


def git_files(project):
    """HEAD, the index, refs, objects, and the config with its remotes."""
    return {path: path.read_bytes() for path in (project.folder / ".git").rglob("*") if path.is_file()}


@pytest.mark.thorough
def test_what_one_session_saves_the_next_finds_with_no_git_program(scripts, empty, tmp_path):
    empty.write("pyproject.toml", '[project]\nname = "harbour"\ndescription = "Books berths for boats"\n')
    empty.git("init", "-q", "-b", "main")
    empty.git("add", ".")
    empty.git("commit", "-qm", "Start")
    empty.git("remote", "add", "origin", tmp_path / "origin.git")
    empty.write("staged.py", "BERTHS = 40\n")
    empty.git("add", "staged.py")
    before = git_files(empty)

    def installed(program, *arguments):
        done = run(scripts / program, *arguments, cwd=empty.folder, env=os.environ | {"PATH": str(scripts)})
        assert done.stderr == ""
        return done.stdout

    source = installed("python", "-c", "import agent_mem; print(agent_mem.__file__)")
    assert Path(source.strip()).is_relative_to(scripts.parent)
    assert installed("agent-mem", "--version") == f"amem {__version__}\n"

    installed("amem", "init")
    assert (empty.folder / ".agents/skills/agent-mem/references/coexistence.md").is_file()
    decision = json.loads(installed("amem", "--json", "remember", "--decision", DECISION, "-t", "auth"))
    installed("amem", "lesson", f"{PROBLEM} -> {RESOLUTION}")
    installed("amem", "commit", "First session")

    snapshot = installed("amem", "snapshot")
    for saved in ("Books berths for boats", decision["id"], DECISION, PROBLEM):
        assert saved in snapshot
    assert DECISION in installed("amem", "search", "why secrets on mobile")
    best = json.loads(installed("amem", "search", "double booking", "--json"))["results"][0]
    assert (best["problem"], best["resolution"]) == (PROBLEM, RESOLUTION)

    empty.assert_history_is_clean()
    assert git(empty.store, "log", "-1", "--format=%s") == "First session"
    assert DECISION in git(empty.store, "show", "HEAD:memory/decisions.md")
    assert git_files(empty) == before
    assert ".context" not in empty.git("status", "--porcelain")
