"""`spawn`: a branch for each sub-agent, with the items that it is to work through."""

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

_TITLE_LENGTH = 80


class Item(NamedTuple):
    text: str
    # Its finding is saved under this title, by which `resume` knows that it is done.
    title: str


class Assignment(NamedTuple):
    branch: str
    items: list[Item]
    done: int
    prompt: str = ""


class Spawned(NamedTuple):
    assignments: list[Assignment]


def spawn(workspace: Workspace, name: str, *items: str, split: int = 1, resume: bool = False) -> Spawned:
    """Make a branch without switching to it, or `split` of them. With `resume`, give the items with no finding."""
    if resume and items:
        raise AmemError("--resume takes no items.", f"`amem spawn {name} --resume` goes on with those given before.")
    if resume:
        return Spawned([_remaining(workspace, branch) for branch in _spawned_as(workspace, name)])
    texts = list(dict.fromkeys(filter(None, (one_line(workspace, item, "item") for item in items))))
    if not texts or split < 1:
        raise AmemError("There are no items.", "Usage: amem spawn NAME -, with one item a line on stdin")
    hands = {f"{name}-{at + 1}" if split > 1 else name: texts[at::split] for at in range(min(split, len(texts)))}
    with workspace.locked():
        files: Files = {}
        for branch, hand in hands.items():
            if workspace.branches.exists(branch) and _items(workspace, branch):
                raise AmemError(f'Branch "{branch}" already exists.', f"`amem spawn {name} --resume` goes on with it.")
            check_is_free(workspace, branch)
            files |= new_branch_files(branch, f"Sub-agent: {'; '.join(hand)[:200]}", workspace.now, hand)
        write_uncommitted(workspace, files)
    return Spawned([_assignment(branch, _titled(hand), 0) for branch, hand in hands.items()])


def _titled(texts: list[str]) -> list[Item]:
    """A title of `-` would read stdin, so it gets a number as a long one does."""
    return [
        Item(text, text if len(text) <= _TITLE_LENGTH and text != "-" else f"{text[:_TITLE_LENGTH]}… (item {number})")
        for number, text in enumerate(texts, 1)
    ]


def _items(workspace: Workspace, branch: str) -> list[Item]:
    trace = files_of(workspace, branch).get("trace.md")
    return _titled(items_in(workspace.store.text(trace))) if trace else []


def _spawned_as(workspace: Workspace, name: str) -> list[str]:
    parts = [other for other in branch_names(workspace) if re.fullmatch(rf"{re.escape(name)}-\d+", other)]
    names = (
        sorted(parts, key=lambda part: (len(part), part)) if parts and not workspace.branches.exists(name) else [name]
    )
    if not all(_items(workspace, workspace.branches.require(branch)) for branch in names):
        raise AmemError(f'Branch "{name}" has no items.', "`amem spawn NAME -` makes a branch that has.")
    return names


def _remaining(workspace: Workspace, branch: str) -> Assignment:
    items = _items(workspace, branch)
    done = {_answered(row.entry, items) for row in rows_on_branch(workspace.index, branch) if not row.entry.forgotten}
    return _assignment(branch, [item for item in items if item not in done], len(done - {None}))


def _answered(entry: Entry, items: list[Item]) -> Item | None:
    """By its title; failing that, the longest item that its text names."""
    # The printed prompt has a title without its frame tags.
    titled = [item for item in items if entry.title in (item.title, without_frames(item.title))]
    text = " ".join(entry.wording.split())
    named = titled or [item for item in items if re.search(rf"(?<!\w){re.escape(item.text)}(?!\w)", text)]
    return max(named, key=lambda item: len(item.text), default=None)


def _assignment(branch: str, items: list[Item], done: int) -> Assignment:
    """Sub-agents skip a separate block of instructions, so every step is in the one list."""
    from shlex import quote

    on_branch = f"--branch {quote(branch)}"
    steps = [f"Run: amem snapshot {on_branch}"]
    for number, item in enumerate(items, 1):
        save = with_text(f"amem remember {on_branch} --title {quote(item.title)} -", "<finding>")
        steps += [f"Work on: {item.text}", f"Run: {save}"]
        if number % 3 == 0 or number == len(items):
            steps.append(f"Run: amem commit {on_branch} {done + number} of {done + len(items)} items done")
    opening = "Do these steps in order and skip none. In place of <finding>, write what you found and why it matters."
    prompt = "\n".join((opening, *(f"{number}. {step}" for number, step in enumerate(steps, 1))))
    return Assignment(branch, items, done, prompt if items else "")
