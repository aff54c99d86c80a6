"""Teammates' held changes as items of the inbox, and the user's verdict on them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast

from agent_mem.errors import AmemError
from agent_mem.index.approvals import Approvals, Held
from agent_mem.model.approval import Content, Copies, layers_to_review, seen_from
from agent_mem.model.encoding import lenient_text
from agent_mem.model.entry import WORDING
from agent_mem.model.ids import derived_id
from agent_mem.model.locations import MAIN
from agent_mem.model.secrets.redaction import masked
from agent_mem.model.settings import REVIEW_SETTING
from agent_mem.model.standing import is_pinned, substance
from agent_mem.store.history.authors import last_author
from agent_mem.store.history.repository import History
from agent_mem.store.project.arrivals import last_committer
from agent_mem.store.project.tracked import is_tracked
from agent_mem.workspace.review.change_text import Described, entry_change, file_change
from agent_mem.workspace.review.held import comparing, viewing
from agent_mem.workspace.workspace import Workspace

# Finding who made an edit reads the history, so in a flood of changes only the newest get a name.
_MAX_AUTHORS_SOUGHT = 100


class TeammateItem(NamedTuple):
    # The id names this very version, so an edit that arrives after the user has read the list is not approved with it.
    id: str
    target: str
    since: int
    importance: str
    described: Described


def teammate_items(workspace: Workspace, *, with_rejected: bool = False) -> list[TeammateItem]:
    """Returns the changes that wait, oldest first."""
    with viewing(workspace) as approvals:
        listed = [
            (target, held)
            for target, held in approvals.held().items()
            if held.is_waiting or (with_rejected and (held.digest or approvals.approved(target)))
        ]
        first_named = len(listed) - _MAX_AUTHORS_SOUGHT
        return [_item(workspace, approvals, *pair, seeks_author=at >= first_named) for at, pair in enumerate(listed)]


def _item_id(target: str, held: Held) -> str:
    return derived_id(target, held.digest)[:8]


def _item(workspace: Workspace, approvals: Approvals, target: str, held: Held, *, seeks_author: bool) -> TeammateItem:
    old, new = approvals.approved(target), approvals.held_content(target)
    if is_pinned(target):
        described = file_change(target, _text(old), _text(new))
        importance, author, path, fields = "normal", "", target, set[str]()
        words = set((_text(new) or "").splitlines()) - set((_text(old) or "").splitlines())
    else:
        old, new = cast(Copies, old), cast(Copies, new)
        layers = layers_to_review(workspace.config.text(REVIEW_SETTING), old, new)
        described = _entry_change(old, new, layers or [MAIN])
        path, entry = next(copies[layer] for copies in (new, old) for layer in (*layers, *copies) if layer in copies)
        importance, author = entry.importance, entry.author if described.change == "added" else ""
        before, after = (substance(seen_from(copies, (layers or [MAIN])[0])) for copies in (old, new))
        fields = {name for name in before | after if before.get(name) != after.get(name)}
        words = {line for name in fields & {*WORDING} for line in str(after.get(name, "")).splitlines()}
    if not author and seeks_author and held.route != "import":
        author = _who_changed(workspace, path, "" if is_pinned(target) else target, fields, words)
    described = described._replace(author=masked(author) or None)
    return TeammateItem(_item_id(target, held), target, held.since, importance, described)


def _text(content: Content) -> str | None:
    assert not isinstance(content, Mapping)
    return None if content is None else lenient_text(content)


def _entry_change(old: Copies, new: Copies, layers: list[str]) -> Described:
    """Describes the change in the first layer. What differs in the others is added, since it is approved along."""
    first, *others = (entry_change(seen_from(old, layer), seen_from(new, layer)) for layer in layers)
    details = [*first.details, *([] if layers[0] == MAIN else [f"on branch {masked(layers[0])}"])]
    for layer, other in zip(layers[1:], others, strict=True):
        if other != first:
            details.append(f"on branch {masked(layer)}, {other.change}: {other.text} ({', '.join(other.details)})")
    return first._replace(details=details)


def _who_changed(workspace: Workspace, path: str, entry_id: str, fields: set[str], new_lines: set[str]) -> str:
    """Returns who changed these fields or wrote these lines. The user's own later change must not put their name."""
    if is_tracked(workspace.store):
        by_text = [f"-S{max(new_lines, key=len)}"] if any(new_lines) else []
        searches = [*([option] for option in by_text), *([[f"-Gid:{entry_id}"]] if entry_id else []), []]
        return next(filter(None, (last_committer(workspace.store, path, *options) for options in searches)), "")
    with History(workspace.store) as history:
        return last_author(history, history.head(), path, entry_id, fields)


def decide(workspace: Workspace, items: Sequence[TeammateItem], *, accepts: bool) -> None:
    """Approves or rejects the changes. Neither touches the store's files."""
    with comparing(workspace) as (approvals, comparison):
        held = approvals.held()
        for item in items:
            if item.target not in held or _item_id(item.target, held[item.target]) != item.id:
                raise AmemError(f"{item.target} has just changed again, so nothing was decided.", "Run `amem inbox`.")
            if accepts:
                comparison.accept(item.target)
            else:
                approvals.hold(
                    item.target, held[item.target]._replace(is_waiting=False), approvals.held_content(item.target)
                )
