"""Formats the findings of `doctor` as text."""

from agent_mem.ops.doctor.checks import Diagnosis
from agent_mem.ops.doctor.finding import SEVERITIES
from agent_mem.views.lines import counted


def diagnosis(result: Diagnosis) -> str:
    lines = [f"FIXED {finding.check}: {_printable(finding.message)}" for finding in result.fixed]
    for finding in result.findings:
        lines.append(f"{finding.severity.upper()} {finding.check}: {_printable(finding.message)}")
        lines.append(f"  fix: {_printable(finding.fix)}")
    severities = [finding.severity for finding in result.findings]
    counts = [counted(severities.count(severity), severity) for severity in SEVERITIES if severity in severities]
    summary = f"{'OK' if result.ok else 'NOT OK'}: {len(result.checks)} checks, {', '.join(counts) or 'nothing found'}"
    return "\n".join((*lines, summary))


def _printable(text: str) -> str:
    """Replaces unprintable characters with spaces, because a finding can quote a file or a server."""
    return "".join(char if char.isprintable() else " " for char in text)
