"""Semantic search where the extra or the model is missing, and what never loads them."""

import subprocess
import sys

import pytest

LIBRARIES = {"numpy", "onnxruntime", "tokenizers", "huggingface_hub"}


@pytest.fixture
def switched_on(project):
    project.remember("Paint the buoy green")
    project.ok("config", "set", "search.semantic", "true")
    return project


def warning_of(project):
    result = project.run("search", "buoy")
    assert (result.code, "Paint the buoy green" in result.out) == (0, True)
    return result.err


def test_a_missing_extra_is_reported_once(switched_on, monkeypatch):
    monkeypatch.setitem(sys.modules, "agent_mem.search.semantic.encoder", None)
    assert ".[semantic]" in warning_of(switched_on)
    assert warning_of(switched_on) == ""


def test_each_problem_with_the_model_is_reported_once(switched_on, monkeypatch, tmp_path):
    pytest.importorskip("tokenizers")
    monkeypatch.setenv("AMEM_MODEL", str(tmp_path))
    assert "No model was found" in warning_of(switched_on)
    assert warning_of(switched_on) == ""
    for name in ("tokenizer.json", "model.onnx"):
        (tmp_path / name).write_text("rubbish")
    assert "cannot be used" in warning_of(switched_on)
    assert warning_of(switched_on) == ""


def test_a_failed_download_is_not_tried_at_every_search(switched_on):
    pytest.importorskip("huggingface_hub")
    offline = {"HF_HUB_OFFLINE": "1", "PYTHONPROFILEIMPORTTIME": "1"}
    first, second = (switched_on.spawn("search", "buoy", env=offline) for _ in range(2))
    assert "could not be downloaded" in first.err
    assert "Warning" not in second.err
    assert "huggingface_hub" not in second.err
    assert "green" in first.out
    assert "green" in second.out


def test_only_a_search_loads_the_libraries(switched_on):
    script = """
import sys
from agent_mem import Memory
from agent_mem.cli.main import dispatch
from agent_mem.hooks import handlers
from agent_mem.ops.session.injection import for_prompt
from agent_mem.workspace.runner import open_workspace, run

assert not any(map(dispatch, (["remember", "Moor the buoy"], ["snapshot"], ["recall"], ["entities"])))
run(open_workspace("."), for_prompt, "paint the green buoy")
print(*sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=switched_on.folder, capture_output=True, check=True)
    assert LIBRARIES.isdisjoint(done.stdout.decode().split())
