"""Lists the checks of `doctor`, runs them, and runs their repairs."""

from collections.abc import Callable, Iterable
from contextlib import closing
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.index.index import NoFullTextSearchError
from agent_mem.model.secrets.redaction import redact
from agent_mem.ops.doctor import clients, connections, content, history, store
from agent_mem.ops.doctor.finding import PROBLEM, SAFE_FIX, SEVERITIES, Finding
from agent_mem.ops.doctor.read_only_workspace import ReadOnlyWorkspace
from agent_mem.workspace.needs import needs
from agent_mem.workspace.runner import repair_history
from agent_mem.workspace.workspace import Workspace


class Check(NamedTuple):
    name: str
    run: Callable[[Workspace], Iterable[Finding]]
    # This function repairs the check's findings whose fix is SAFE_FIX.
    repair: Callable[[Workspace], object] | None = None


# `--fix` runs the repairs in this order.
CHECKS = (
    Check("store", store.check_store, store.finish_change),
    Check("history", history.check_history, repair_history),
    Check("index", store.check_index, store.rebuild_index),
    Check("config", store.check_config),
    Check("conflicts", content.check_conflicts),
    Check("names", content.check_names),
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
    # This is False if any finding has the severity PROBLEM.
    ok: bool
    # The most severe findings come first.
    findings: list[Finding]
    fixed: list[Finding]
    checks: list[str]


@needs(recovery=False, valid_config=False)
def doctor(workspace: Workspace, *, fix: bool = False) -> Diagnosis:
    """Checks the store and its set-up. `fix` makes the repairs that lose no text, and then checks again."""
    before = after = _run_checks(workspace)
    repairable = {finding.check for finding in before if fix and finding.fix == SAFE_FIX}
    for check in CHECKS:
        if check.repair and check.name in repairable:
            try:
                check.repair(workspace)
            except (AmemError, OSError) as error:
                workspace.warn(f"Could not fix the {check.name}: {error}")
    if repairable:
        after = _run_checks(workspace)
    workspace.warnings[:] = [redact(warning).text for warning in workspace.warnings]
    still_failing = {finding.check for finding in after if finding.fix == SAFE_FIX}
    return Diagnosis(
        ok=all(finding.severity != PROBLEM for finding in after),
        findings=after,
        fixed=[
            finding for finding in before if finding.fix == SAFE_FIX and finding.check in repairable - still_failing
        ],
        checks=[check.name for check in CHECKS],
    )


def _run_checks(workspace: Workspace) -> list[Finding]:
    """Returns the findings of all checks, most severe first, with secrets redacted. It changes nothing."""
    with closing(ReadOnlyWorkspace(workspace)) as read_only:
        # Reading the config raises an error for a store in a newer format, which these checks would misjudge.
        _ = read_only.config
        found = [
            Finding(finding.severity, redact(finding.message).text, redact(finding.fix).text, check.name)
            for check in CHECKS
            for finding in _findings_of(check, read_only)
        ]
    return sorted(dict.fromkeys(found), key=lambda finding: SEVERITIES.index(finding.severity))


def _findings_of(check: Check, read_only: ReadOnlyWorkspace) -> Iterable[Finding]:
    """Yields a check's findings. An error becomes a finding too, so that the other checks still run."""
    try:
        yield from check.run(read_only)
    except NoFullTextSearchError:
        # The check of the index reports this, once.
        return
    except (AmemError, OSError) as error:
        hint = error.hint if isinstance(error, AmemError) else ""
        yield Finding(PROBLEM, f"The check could not finish: {error}", hint or "Mend that, then run `amem doctor`.")
