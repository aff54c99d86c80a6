"""The real Markdown formatters, run over a store."""

import os
import shutil
import subprocess

import mdformat
import pytest

MODES = [("mdformat", wrap) for wrap in ("keep", "no", 80, 20)]
MODES += [("prettier", wrap) for wrap in ("preserve", "never", "always")]


def prettier(project, *arguments):
    program = os.environ.get("AMEM_TEST_PRETTIER") or shutil.which("prettier")
    if not program:
        assert not os.environ.get("AMEM_TEST_REQUIRE_ALL"), "prettier is missing"
        pytest.skip("needs prettier")
    command = [program, "--write", "--ignore-path", os.devnull, *map(str, arguments)]
    subprocess.run(command, cwd=project.folder, check=True, capture_output=True)


def reformat(project, program, wrap):
    files = [path for path in project.store.rglob("*.md") if ".local" not in path.parts]
    if program == "prettier":
        prettier(project, "--no-config", "--prose-wrap", wrap, "--print-width", 40, *files)
        return
    for file in files:
        mdformat.file(file, options={"wrap": wrap})
