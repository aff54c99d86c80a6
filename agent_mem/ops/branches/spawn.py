"""`spawn`: creating a branch and a prompt for each sub-agent, from a list of work items."""

import re
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.index.lookups import rows_on_branch
from agent_mem.model.entry import Entry
from agent_mem.model.markdown.branch_files import items_in, new_branch_files
from agent_mem.model.markdown.draft import Files
from agent_mem.model.text.frame_tags import without_frames
from agent_mem.model.text.here_document import with_text
from agent_mem.ops.branches.manage import check_is_free
from agent_mem.workspace.branch_changes import files_of
from agent_mem.workspace.overview import branch_names
from agent_mem.workspace.transaction import write_uncommitted
from agent_mem.workspace.validation import one_line
from agent_mem.workspace.workspace import Workspace

_MAX_TITLE_LENGTH = 80


class Item(NamedTuple):
    text: str
    # The item's finding is saved under this title, which is how `resume` knows that the item is done.
    title: str


class Assignment(NamedTuple):
    branch: str
    items: list[Item]
    done: int
    prompt: str = ""


class Spawned(NamedTuple):
    assignments: list[Assignment]


def spawn(workspace: Workspace, name: str, *items: str, split: int = 1, resume: bool = False) -> Spawned:
    """Creates a branch for a sub-agent, and returns a prompt that takes the sub-agent through `items`.

    The current branch stays the same. `split=N` divides the items among up to N branches, named `NAME-1`, `NAME-2` and
    so on. `resume` creates nothing, and returns prompts for the items that have no saved finding yet.
    """
    if resume and items:
        raise AmemError("--resume takes no items.", f"`amem spawn {name} --resume` goes on with those given before.")
    if resume:
        return Spawned([_remaining_assignment(workspace, branch) for branch in _spawned_branches(workspace, name)])
    texts = list(dict.fromkeys(filter(None, (one_line(workspace, item, "item") for item in items))))
    if not texts or split < 1:
        raise AmemError("There are no items.", "Usage: amem spawn NAME -, with one item a line on stdin")
    if split > 1:
        items_by_branch = {f"{name}-{at + 1}": texts[at::split] for at in range(min(split, len(texts)))}
    else:
        items_by_branch = {name: texts}
    with workspace.locked():
        files: Files = {}
        for branch, branch_items in items_by_branch.items():
            if workspace.branches.exists(branch) and _recorded_items(workspace, branch):
                raise AmemError(f'Branch "{branch}" already exists.', f"`amem spawn {name} --resume` goes on with it.")
            check_is_free(workspace, branch)
            files |= new_branch_files(
                branch, f"Sub-agent: {'; '.join(branch_items)[:200]}", workspace.now, branch_items
            )
        write_uncommitted(workspace, files)
    return Spawned(
        [_assignment(branch, _titled_items(branch_items), 0) for branch, branch_items in items_by_branch.items()]
    )


def _titled_items(texts: list[str]) -> list[Item]:
    """Turns texts into items, each titled with its own text.

    A long title is shortened and numbered. The title `-` is numbered too, because as an argument it would read stdin.
    """
    return [
        Item(
            text,
            text if len(text) <= _MAX_TITLE_LENGTH and text != "-" else f"{text[:_MAX_TITLE_LENGTH]}… (item {number})",
        )
        for number, text in enumerate(texts, 1)
    ]


def _recorded_items(workspace: Workspace, branch: str) -> list[Item]:
    """Returns the items that `spawn` recorded in the branch's `trace.md`."""
    trace = files_of(workspace, branch).get("trace.md")
    return _titled_items(items_in(workspace.store.text(trace))) if trace else []


def parts_of(workspace: Workspace, name: str) -> list[str]:
    """Returns the numbered branches that `spawn --split` made for `name`, unless a branch has that very name."""
    if workspace.branches.exists(name):
        return []
    numbered = (other for other in branch_names(workspace) if re.fullmatch(rf"{re.escape(name)}-\d+", other))
    return sorted((part for part in numbered if _recorded_items(workspace, part)), key=lambda part: (len(part), part))


def _spawned_branches(workspace: Workspace, name: str) -> list[str]:
    """Returns the branches that `spawn` created for `name`: that branch itself, or its numbered parts."""
    names = parts_of(workspace, name) or [name]
    if not all(_recorded_items(workspace, workspace.branches.require(branch)) for branch in names):
        raise AmemError(f'Branch "{name}" has no items.', "`amem spawn NAME -` makes a branch that has.")
    return names


def _remaining_assignment(workspace: Workspace, branch: str) -> Assignment:
    """Returns an assignment of the branch's items that have no finding yet."""
    items = _recorded_items(workspace, branch)
    done = {
        _item_answered_by(row.entry, items)
        for row in rows_on_branch(workspace.index, branch)
        if not row.entry.forgotten
    }
    return _assignment(branch, [item for item in items if item not in done], len(done - {None}))


def _item_answered_by(entry: Entry, items: list[Item]) -> Item | None:
    """Returns the item that the entry is a finding for: the one with its title, or else the longest that it quotes."""
    # Frame tags are removed from the printed prompt, so the sub-agent may have saved the title without them.
    titled = [item for item in items if entry.title in (item.title, without_frames(item.title))]
    text = " ".join(entry.wording.split())
    named = titled or [item for item in items if re.search(rf"(?<!\w){re.escape(item.text)}(?!\w)", text)]
    return max(named, key=lambda item: len(item.text), default=None)


def _assignment(branch: str, items: list[Item], done: int) -> Assignment:
    """Returns the assignment with its prompt. `done` is the number of items that were finished earlier.

    Every step is in one numbered list, because sub-agents tend to skip a separate block of instructions.
    """
    from agent_mem.store.shell import quote, with_local_stdin

    on_branch = f"--branch {quote(branch)}"
    steps = [f"Run: amem snapshot {on_branch}"]
    for number, item in enumerate(items, 1):
        save = with_text(f"amem remember {on_branch} --title {quote(item.title)} -", "<finding>")
        steps += [f"Work on: {item.text}", f"Run: {with_local_stdin(save)}"]
        if number % 3 == 0 or number == len(items):
            steps.append(f"Run: amem commit {on_branch} {done + number} of {done + len(items)} items done")
    opening = "Do these steps in order and skip none. In place of <finding>, write what you found and why it matters."
    prompt = "\n".join((opening, *(f"{number}. {step}" for number, step in enumerate(steps, 1))))
    return Assignment(branch, items, done, prompt if items else "")
