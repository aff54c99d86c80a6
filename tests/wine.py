"""Running the tests with a Windows Python under wine, as `.ci/windows` does."""

import os
import re
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

# `.ci/windows` sets this to the path of Linux's git. Only the tests use it: amem itself finds no git there.
LINUX_GIT = os.environ.get("AMEM_TEST_LINUX_GIT", "")


def not_under_wine(reason):
    """Marks a test of something that wine cannot do."""
    return pytest.mark.skipif(bool(LINUX_GIT), reason=f"under wine: {reason}")


needs_mcp = not_under_wine("the MCP SDK needs bcryptprimitives.dll, which wine 8 lacks")
needs_git_in_amem = not_under_wine("amem has no git program to run")


def skip_for_link(target, link, *arguments, **options):
    """Takes the place of `os.symlink`, which under wine reports success and makes no link."""
    # pytest itself links to each new temporary folder, and does without the link.
    if not str(link).endswith("current"):
        pytest.skip("under wine: there are no symbolic links")


def run_linux_git(folder, arguments, stdin):
    """Runs Linux's git. Wine can start a Linux program but cannot wait for it, so the results come back in files."""
    import _winapi

    variables = {name: value for name, value in os.environ.items() if name.startswith("GIT_") or name == "HOME"}
    words = ["env", "-i", "PATH=/usr/bin:/bin", *map("=".join, variables.items()), LINUX_GIT, "-C", folder, *arguments]
    # The usual temporary folder is on drive C, which has another path on Linux.
    with tempfile.TemporaryDirectory(dir=os.environ["PYTEST_DEBUG_TEMPROOT"]) as scratch:
        script, given, out, err, code = (Path(scratch, name) for name in ("script", "in", "out", "err", "code"))
        given.write_bytes(stdin)
        command = shlex.join(map(_linux_form, words))
        lines = f"cd {shlex.quote(_linux_form(scratch))}\n{command} <in >out 2>err\necho $? >ended\nmv ended code\n"
        script.write_bytes(lines.encode())
        line = subprocess.list2cmdline(["sh", _linux_form(script)])
        _winapi.CreateProcess(r"Z:\bin\sh", line, None, None, False, 0, None, None, subprocess.STARTUPINFO())
        deadline = time.monotonic() + 120
        while not code.exists():
            assert time.monotonic() < deadline, f"{command} did not end"
            time.sleep(0.004)
        return subprocess.CompletedProcess(arguments, int(code.read_bytes()), out.read_bytes(), err.read_bytes())


def _linux_form(word):
    """Rewrites a path on drive Z, which is Linux's root folder."""
    return re.sub(r"(?i)\bZ:([\\/].*)", lambda found: found[1].replace("\\", "/"), str(word))
