"""Defines the findings that checks report, and their severities."""

from typing import NamedTuple

# A problem means that something is broken or unsafe. It is the only severity that makes `doctor` fail.
PROBLEM = "problem"
WARNING = "warning"
NOTE = "note"
SEVERITIES = (PROBLEM, WARNING, NOTE)

# A finding has this fix if its check can repair it without losing text.
SAFE_FIX = "amem doctor --fix"


class Finding(NamedTuple):
    severity: str
    message: str
    fix: str
    check: str = ""
