"""The table of checks, and running it."""

from collections.abc import Callable, Iterable
from contextlib import closing
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model.secrets.redaction import redact
from agent_mem.ops.doctor import clients, connections, content, history, store
from agent_mem.ops.doctor.finding import PROBLEM, SAFE_FIX, SEVERITIES, Finding
from agent_mem.ops.doctor.read_only_workspace import ReadOnlyWorkspace
from agent_mem.workspace.needs import needs
from agent_mem.workspace.runner import repair_history
from agent_mem.workspace.workspace import Workspace


class Check(NamedTuple):
    name: str
    look: Callable[[Workspace], Iterable[Finding]]
    # Settles its findings whose fix is SAFE_FIX.
    mend: Callable[[Workspace], object] | None = None


# Mended in this order.
CHECKS = (
    Check("store", store.check_store, store.finish_change),
    Check("history", history.check_history, repair_history),
    Check("index", store.check_index, store.rebuild_index),
    Check("config", store.check_config),
    Check("conflicts", content.check_conflicts),
    Check("secrets", content.check_secrets),
    Check("pins", content.check_pins),
    Check("rules", clients.check_rules, clients.refresh_rules),
    Check("skill", clients.check_skills, clients.refresh_skills),
    Check("hooks", clients.check_hooks),
    Check("tracking", history.check_tracking, history.restore_lost_files),
    Check("remote", connections.check_remote),
    Check("backend", connections.check_graph),
)


class Diagnosis(NamedTuple):
    # False if any finding is a problem.
    ok: bool
    # The most severe first.
    findings: list[Finding]
    fixed: list[Finding]
    checks: list[str]


@needs(recovery=False, valid_config=False)
def doctor(workspace: Workspace, *, fix: bool = False) -> Diagnosis:
    """Check the store and its set-up. `fix` mends what can be mended without losing text, and checks again."""
    before = after = _examine(workspace)
    mendable = {finding.check for finding in before if fix and finding.fix == SAFE_FIX}
    for check in CHECKS:
        if check.mend and check.name in mendable:
            try:
                check.mend(workspace)
            except (AmemError, OSError) as error:
                workspace.warn(f"Could not fix the {check.name}: {error}")
    if mendable:
        after = _examine(workspace)
    workspace.warnings[:] = [redact(warning).text for warning in workspace.warnings]
    left = {finding.check for finding in after if finding.fix == SAFE_FIX}
    return Diagnosis(
        ok=all(finding.severity != PROBLEM for finding in after),
        findings=after,
        fixed=[finding for finding in before if finding.fix == SAFE_FIX and finding.check in mendable - left],
        checks=[check.name for check in CHECKS],
    )


def _examine(workspace: Workspace) -> list[Finding]:
    with closing(ReadOnlyWorkspace(workspace)) as onlooker:
        # A store in a newer format is refused here, and not judged by this one's rules.
        _ = onlooker.config
        found = [
            Finding(finding.severity, redact(finding.message).text, redact(finding.fix).text, check.name)
            for check in CHECKS
            for finding in _findings_of(check, onlooker)
        ]
    return sorted(dict.fromkeys(found), key=lambda finding: SEVERITIES.index(finding.severity))


def _findings_of(check: Check, onlooker: ReadOnlyWorkspace) -> Iterable[Finding]:
    """A check that cannot finish does not stop the others."""
    try:
        yield from check.look(onlooker)
    except (AmemError, OSError) as error:
        hint = error.hint if isinstance(error, AmemError) else ""
        yield Finding(PROBLEM, f"The check could not finish: {error}", hint or "Mend that, then run `amem doctor`.")
