"""Finds the entries about the code that a tool call read or edited."""

import os
from functools import cached_property
from typing import TYPE_CHECKING

from agent_mem.clients.events import Event
from agent_mem.index.index import Index
from agent_mem.index.lookups import foremost_citing, foremost_in_scope, foremost_with_any
from agent_mem.index.rows import Row
from agent_mem.index.scope import Scope
from agent_mem.model.entry import Ref
from agent_mem.model.paths import with_parents
from agent_mem.model.text.code_names import defined_names, distinctive_names, enclosing_names, names_file
from agent_mem.ops.session.capture import in_project
from agent_mem.ops.session.shell_words import files_edited, files_read, lines_read, simple_commands
from agent_mem.ops.session.work_places import places_in_command
from agent_mem.store.local.renames import former_paths
from agent_mem.store.project.files import ProjectFiles
from agent_mem.workspace.workspace import Workspace

if TYPE_CHECKING:
    from agent_mem.workspace.code_refs import RefChecker

_MAX_CITING, _MAX_NAMING, _MAX_IN_SCOPE = 200, 50, 10
_MAX_FILES_READ, _MAX_NAMES = 5, 200
_MAX_CHARACTERS_SCANNED = 200_000
_NEARBY_LINES = 60

# This is the first and last line of a part of a file.
Lines = tuple[int, int]


class TouchedCode:
    """The files and lines of one tool call."""

    def __init__(self, workspace: Workspace, event: Event) -> None:
        self._workspace, self._event = workspace, event
        commands = simple_commands(event.command)
        self._edited = in_project(workspace, event, (*event.edited, *files_edited(commands)))
        self.paths = list(
            dict.fromkeys(self._edited + in_project(workspace, event, (*event.read, *files_read(commands))))
        )
        # The work is in the touched files, or else in what the command names.
        existing = [path for path in self.paths if os.path.lexists(os.path.join(workspace.store.project, path))]
        self.places = existing or places_in_command(workspace, commands)
        self._lines_read = [event.lines] if event.lines else lines_read(commands)
        self._citing: dict[Index, list[Row]] = {}

    def notes(self, index: Index, scope: Scope) -> list[Row]:
        """Returns the entries about the touched lines, their files, and then their scope. An entry may come twice."""
        in_scope = foremost_in_scope(index, scope, self.places, _MAX_IN_SCOPE)
        if not self.paths:
            return in_scope
        citing = self._rows_citing(index, scope)
        on_lines = [row for row in citing if any(map(self._is_on_touched_lines, row.entry.refs))]
        names_at_lines, names_in_files = self._names()
        file_names = {path.rpartition("/")[2] for path in self._texts if '"' not in path}
        phrases = [*names_at_lines, *names_in_files][:_MAX_NAMES] + sorted(file_names)
        found = foremost_with_any(index, scope, phrases, _MAX_NAMING) if phrases else []
        # The index ignores case and punctuation, so it takes "parse date" for `parse_date`.
        named = [(row, set(distinctive_names(row.entry.wording))) for row in found]
        return [
            *on_lines,
            *(row for row, names in named if not names.isdisjoint(names_at_lines)),
            *(row for row in citing if not self._is_about_distant_lines(row)),
            *(row for row, names in named if not names.isdisjoint(names_in_files) or self._names_a_file(row)),
            *in_scope,
        ]

    def outdated_notes(self, index: Index, scope: Scope) -> list[Row]:
        """Returns the entries whose cited lines the edit changed or removed."""
        citing = self._rows_citing(index, scope) if self._edited else []
        return [row for row in citing if any(map(self._is_outdated_by_edit, row.entry.refs))]

    def _rows_citing(self, index: Index, scope: Scope) -> list[Row]:
        """Returns the entries that cite the files, a folder above them, or a name that they had before a rename."""
        if index not in self._citing:
            paths = {parent for path in self.paths for parent in with_parents(path)}
            paths.update(former_paths(self._workspace.store, self.paths))
            self._citing[index] = foremost_citing(index, scope, paths, _MAX_CITING)
        return self._citing[index]

    def _is_about_distant_lines(self, row: Row) -> bool:
        """Whether all that the entry cites in the touched files is lines far from those that were touched."""
        refs = [ref for ref in row.entry.refs if ref.path in self.paths]
        are_all_lines = bool(refs) and all(ref.first and self._lines.get(ref.path) for ref in refs)
        return are_all_lines and not any(self._is_on_touched_lines(ref, _NEARBY_LINES) for ref in refs)

    def _is_on_touched_lines(self, ref: Ref, margin: int = 0) -> bool:
        if not ref.first or not any(self._lines.values()):
            return False
        # The lines may have moved since they were cited.
        status = self._checker.status(ref)
        first, last = map(int, str(status.lines).split("-"))
        touched = self._lines.get(status.moved_to or ref.path, ())
        return any(start <= last + margin and first - margin <= end for start, end in touched)

    def _is_outdated_by_edit(self, ref: Ref) -> bool:
        if not ref.first or ref.path not in self._edited:
            return False
        status = self._checker.status(ref).status
        if status == "changed" and self._lines.get(ref.path):
            return self._is_on_touched_lines(ref)
        return status != "fresh"

    def _names_a_file(self, row: Row) -> bool:
        """Whether the entry names a touched file. If it cites a file of that name, the ref says which one is meant."""
        cited = {ref.path.rpartition("/")[2] for ref in row.entry.refs}
        return any(names_file(row.entry.wording, path) for path in self._texts if path.rpartition("/")[2] not in cited)

    def _names(self) -> tuple[list[str], list[str]]:
        """Returns the identifiers at the touched lines, and those that the files touched as a whole define."""
        at_lines = distinctive_names("\n".join(self._event.written)[:_MAX_CHARACTERS_SCANNED])
        in_files = []
        for path, text in self._texts.items():
            lines = text.split("\n") if self._lines[path] else []
            for first, last in self._lines[path]:
                at_lines += enclosing_names(lines[:first])
                at_lines += defined_names("\n".join(lines[max(first - 1, 0) : last])[:_MAX_CHARACTERS_SCANNED])
            if not lines:
                in_files += defined_names(text[:_MAX_CHARACTERS_SCANNED])
        return list(dict.fromkeys(at_lines)), in_files

    @cached_property
    def _texts(self) -> dict[str, str]:
        files = ProjectFiles(self._workspace.store.project)
        existing = [path for path in self.paths if files.is_file(path)][:_MAX_FILES_READ]
        return {path: (files.read(path) or b"").decode("utf-8-sig", errors="replace") for path in existing}

    @cached_property
    def _lines(self) -> dict[str, list[Lines]]:
        """The touched lines of each file. There are none if the call touched all of it, or does not say."""
        return {
            path: _lines_of(self._event.written, text) if path in self._edited else self._lines_read
            for path, text in self._texts.items()
        }

    @cached_property
    def _checker(self) -> "RefChecker":
        from agent_mem.workspace.code_refs import RefChecker

        return RefChecker(self._workspace)


def _lines_of(passages: tuple[str, ...], text: str) -> list[Lines]:
    """Returns the lines at which the passages occur. Of a passage that occurs often, the first few places count."""
    text, found = text.replace("\r\n", "\n"), []
    for passage in filter(None, (passage.replace("\r\n", "\n").strip() for passage in passages[:50])):
        line = 1
        for before in text.split(passage, 10)[:-1]:
            first = line + before.count("\n")
            line = first + passage.count("\n")
            found.append((first, line))
    return found
