"""Makes one entry of each decision record, and links those that supersede others."""

import os

from agent_mem.model.agent_files.decision_record import DecisionRecord
from agent_mem.model.agent_files.written_dates import WrittenDates
from agent_mem.ops.importing.add_records import CONTENT, ForeignRecord, with_successors
from agent_mem.ops.importing.markdown_file import (
    defaults_of,
    fragments_of,
    header_in,
    stem_of,
    warn_of_doubtful_dates,
    written_date,
)
from agent_mem.ops.importing.source import Source
from agent_mem.store.project.files import relative_to
from agent_mem.workspace.workspace import Workspace

_NOT_IN_FORCE = ("rejected", "deprecated", "withdrawn", "superseded")


def decisions_as_records(
    workspace: Workspace, source: Source, decisions: dict[str, DecisionRecord], texts: dict[str, str]
) -> list[ForeignRecord]:
    """Returns a record for each decision. Both mappings go by the file's path."""
    records = [_record(workspace, source, path, decision, texts[path]) for path, decision in decisions.items()]
    positions = {
        (os.path.dirname(path), name): at
        for at, (path, decision) in enumerate(decisions.items())
        for name in (decision.number, stem_of(path))
    }
    successors: dict[int, int] = {}
    for at, (path, decision) in enumerate(decisions.items()):
        folder = os.path.dirname(path)
        later, earlier = (
            [positions[folder, name] for name in names if (folder, name) in positions]
            for names in (decision.superseded_by, decision.supersedes)
        )
        # A proposal replaces nothing yet.
        if decision.status in ("", "superseded"):
            successors |= dict.fromkeys(earlier, at)
        if later:
            successors[at] = later[0]
    return with_successors(records, successors)


def _record(workspace: Workspace, source: Source, path: str, decision: DecisionRecord, text: str) -> ForeignRecord:
    file, dates, defaults = source.display_name(path), WrittenDates(text), defaults_of(header_in(text), path)
    in_project = relative_to(workspace.store.project, os.path.realpath(path))
    fields = defaults | {
        # An agent must not take a proposal or a withdrawn decision for one that is in force.
        "title": decision.title[:280] + (f" ({decision.status})" if decision.status else ""),
        "text": decision.text,
        "kind": "decision",
        "created": written_date(workspace, file, decision.date, dates) or defaults["created"],
        "tags": [*decision.tags, *filter(None, [decision.status])],
        "state": "archived" if decision.status in _NOT_IN_FORCE else None,
        "refs": [in_project] if in_project else [],
        "source": f"adr:{file}",
    }
    warn_of_doubtful_dates(workspace, file, dates)
    key = f"adr {stem_of(path)} {decision.title.casefold()}"
    fragments = fragments_of(source, path, text)
    return ForeignRecord(
        file, 1, fields, key, fragments=fragments, fragment_source=f"markdown:{file}", followed=CONTENT
    )
