"""What a check reports."""

import shlex
from typing import NamedTuple

# Something does not work, or is unsafe. Only this fails `doctor`.
PROBLEM = "problem"
WARNING = "warning"
NOTE = "note"
SEVERITIES = (PROBLEM, WARNING, NOTE)

# The fix of a finding that its check can mend without losing text.
SAFE_FIX = "amem doctor --fix"


class Finding(NamedTuple):
    severity: str
    message: str
    fix: str
    check: str = ""


def in_editor(file: str) -> str:
    """The fix that opens it."""
    return "${EDITOR:-vi} " + shlex.quote(file)
