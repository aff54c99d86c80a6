"""What a check reports."""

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
