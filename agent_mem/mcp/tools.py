"""The MCP tools. A model reads their signatures and docstrings in every request, so each word costs tokens.

Optional text defaults to "" and never to None. For any type but plain `str`, the SDK parses text that looks like JSON.
"""

from collections.abc import Callable
from typing import Concatenate, Literal, ParamSpec, TypeVar

from mcp.server.mcpserver.exceptions import ToolError

from agent_mem.errors import AmemError
from agent_mem.model.locations import category_of
from agent_mem.model.text.frame_tags import without_frames
from agent_mem.ops.find.search import recall, show
from agent_mem.ops.learn.inbox import inbox, inbox_accept, inbox_reject
from agent_mem.ops.revise.forget import Forgotten, forget
from agent_mem.ops.revise.update import update
from agent_mem.ops.save.commit import commit
from agent_mem.ops.save.remember import lesson, remember
from agent_mem.ops.session.handoff import handoff
from agent_mem.ops.session.snapshot import briefing
from agent_mem.views import entries, learning, revise, upkeep
from agent_mem.views.snapshot import snapshot as snapshot_view
from agent_mem.workspace.lookup import find_row
from agent_mem.workspace.personal.holder import in_store_of_id
from agent_mem.workspace.runner import open_for, run
from agent_mem.workspace.workspace import Workspace

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Importance = Literal["critical", "high", "normal", "low"]
Personal = Literal["", "global", "private"]
Words = tuple[str, ...]


class Tools:
    """Each public method is one tool, and its docstring is the description that the model reads."""

    def __init__(self, folder: str, branch: str | None) -> None:
        self._folder, self._branch = folder, branch

    def snapshot(self, branch: str = "") -> str:
        """What to know at the start of a session: where work stopped, pinned files, key and recent entries."""
        return self._run(branch, snapshot_view, briefing)

    def recall(
        self, query: str = "", limit: int = 5, skip: int = 0, tags: Words = (), kind: str = "", branch: str = ""
    ) -> str:
        """Search memory with a few key words, best match first. Without a query, list the newest entries."""
        return self._run(branch, entries.hits, recall, query, limit, skip=skip, tags=tags, kind=kind)

    def show(self, id: str, branch: str = "") -> str:
        """One entry whole, by its id or the start of it."""
        return self._run(branch, entries.full_entry, show, id)

    def remember(
        self,
        text: str,
        kind: str = "",
        tags: Words = (),
        importance: Importance = "normal",
        title: str = "",
        refs: Words = (),
        supersedes: str = "",
        scope: Words = (),
        expires: str = "",
        personal: Personal = "",
        branch: str = "",
    ) -> str:
        """Save one lasting fact, with its reason.

        kind: decision, pattern, mistake, preference, outcome or task; leave it out for a note.
        refs: project files that it is about, as PATH or PATH:FIRST-LAST.
        supersedes: the id of an entry that this one corrects.
        scope: paths or globs, if it applies only there. expires: its last day, as YYYY-MM-DD.
        personal: for this user alone; global in all projects, private in this one.
        """
        return self._run(
            branch,
            lambda saved: entries.saved(saved, category_of(saved.kind)),
            remember,
            text,
            kind=kind or None,
            tags=tags,
            importance=importance,
            title=title,
            refs=refs,
            supersedes=supersedes or None,
            scope=scope or None,
            expires=expires,
            globally=personal == "global",
            private=personal == "private",
        )

    def lesson(
        self,
        problem: str,
        resolution: str,
        tags: Words = (),
        importance: Importance = "normal",
        refs: Words = (),
        supersedes: str = "",
        scope: Words = (),
        expires: str = "",
        personal: Personal = "",
        branch: str = "",
    ) -> str:
        """Save a problem with what solved it. Quote the error's own words, so that the same error finds it."""
        return self._run(
            branch,
            entries.saved,
            lesson,
            problem=problem,
            resolution=resolution,
            tags=tags,
            importance=importance,
            refs=refs,
            supersedes=supersedes or None,
            scope=scope or None,
            expires=expires,
            globally=personal == "global",
            private=personal == "private",
        )

    def update(
        self,
        id: str,
        text: str = "",
        tags: Words | None = None,
        importance: Importance | None = None,
        done: bool | None = None,
        scope: Words | None = None,
        expires: str = "",
        branch: str = "",
    ) -> str:
        """Replace an entry's text or other fields, or close a task with done. What you leave out stays."""
        return self._run(
            branch,
            revise.updated,
            update,
            id,
            text or None,
            tags=tags,
            importance=importance,
            done=done,
            scope=scope,
            expires=expires or None,
        )

    def forget(self, id: str, branch: str = "") -> str:
        """Move an entry to the archive, from which the user can restore it."""
        return self._run(branch, revise.forgotten, _forget_entry, id)

    def commit(self, message: str = "", branch: str = "") -> str:
        """Record a milestone in memory's own history. It does not touch the project's git."""
        return self._run(branch, upkeep.committed, commit, message)

    def handoff(self, name: str = "", text: str = "", done: bool = False, branch: str = "") -> str:
        """Save unfinished work under a name: what is done, tried and next. Without text, read it; done closes it."""
        reading = learning.handoff_texts if name else learning.handoff_list
        view = learning.handoff_saved if text or done else reading
        return self._run(branch, view, handoff, name, text or None, done=done)

    def inbox(
        self,
        action: Literal["list", "accept", "reject"] = "list",
        ids: Words = (),
        text: str = "",
        importance: Importance | None = None,
        branch: str = "",
    ) -> str:
        """What amem picked up by itself. Accept or reject items as the user decides; text rewords an accepted one."""
        if action != "accept" and (text or importance or (ids and action == "list")):
            raise tool_error(AmemError("Nothing was done.", "ids need an action, and text and importance need accept."))
        # Teammates' changes are for the user to read and judge, so this tool only counts them.
        if action == "accept":
            return self._run(
                branch, learning.accepted, inbox_accept, *ids, text=text or None, importance=importance, teammates=False
            )
        if action == "reject":
            return self._run(branch, learning.rejected, inbox_reject, *ids, teammates=False)
        return self._run(branch, learning.inbox, inbox, teammates=False)

    def _run(
        self,
        branch: str,
        view: Callable[[Result], str],
        operation: Callable[Concatenate[Workspace, Arguments], Result],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> str:
        """Runs the operation, and returns its result as text, followed by any warnings.

        The store is looked up on each call, because the server may have started before the store existed.
        """
        try:
            workspace = open_for(self._folder, branch or self._branch, operation, *args, **kwargs)
            text = view(run(workspace, operation, *args, **kwargs))
        except AmemError as error:
            raise tool_error(error) from error
        return without_frames("\n".join((text, *(f"Warning: {warning}" for warning in workspace.warnings))))


def tool_error(error: AmemError) -> ToolError:
    """Converts an expected failure to the error that the SDK shows to the model."""
    return ToolError(without_frames(f"{error}\n{error.hint}".rstrip()))


@in_store_of_id
def _forget_entry(workspace: Workspace, id: str) -> Forgotten:
    """Forgets one entry. The id is resolved first, because `forget` would also accept a file or a folder."""
    return forget(workspace, find_row(workspace, id).entry.id)
