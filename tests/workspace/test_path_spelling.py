"""Paths are recorded and compared as the disk spells them, with forward slashes."""

import os

import pytest

from tests.hooks.agents import Agent, summaries


@pytest.fixture
def code(project):
    project.write("src/pay.py", "def pay():\n    return 1\n")
    project.write("Docs/Über.md", "Text\n")
    return project


@pytest.fixture
def caseless(code):
    if not (code.folder / "SRC").exists():
        pytest.skip("needs a file system that ignores case")
    return code


def saved(project, *words):
    project.remember(*words)
    return project.entries()[-1]


def test_where_case_matters_two_spellings_are_two_files(code):
    if (code.folder / "SRC").exists():
        pytest.skip("needs a file system on which case matters")
    assert "not found" in code.refused("remember", "Cents", "--ref", "SRC/Pay.py")
    code.write("src/PAY.PY", "other\n")
    refs = saved(code, "Cents", "--ref", "src\\PAY.PY", "--ref", "src/pay.py")["refs"]
    assert [ref["path"] for ref in refs] == ["src/PAY.PY", "src/pay.py"]


def test_refs_scopes_and_paths_get_the_disks_spelling(caseless):
    absolute = str(caseless.folder / "docs" / "üBER.md").swapcase()
    scopes = ("--scope", "SRC\\**\\*.py", "--scope", "docs/New")
    entry = saved(caseless, "Cents", "--ref", "SRC\\Pay.py:1-2", "--ref", absolute, *scopes)
    assert [ref["path"] for ref in entry["refs"]] == ["src/pay.py", "Docs/Über.md"]
    assert entry["scope"] == ["Docs/New", "src/**/*.py"]
    assert [ref["path"] for ref in saved(caseless, "See Src\\PAY.py")["refs"]] == ["src/pay.py"]
    for path in ("src/pay.py", "sRc\\PAY.PY"):
        assert "Cents" in caseless.ok("recall", "--path", path)
    assert "Cents" in caseless.ok("-C", caseless.folder / "SRC", "recall", "--path", "PAY.py")


def test_a_hooks_paths_match_in_any_spelling(caseless):
    cited = caseless.remember("Cents", "--ref", "src/pay.py")
    full = str(caseless.folder / "src" / "pay.py")
    spellings = [full.swapcase()]
    if os.name == "nt":
        spellings.append(f"/{full[0].lower()}{full[2:]}".replace("\\", "/"))
    for session, path in enumerate(spellings):
        agent = Agent(caseless, session=str(session), cwd=str(caseless.folder / "SRC").swapcase())
        assert cited in agent.tool("Edit", {"file_path": path, "new_string": ""})
    agent.stop()
    assert all("src/pay.py" in summary["text"] for summary in summaries(caseless)) and summaries(caseless)
