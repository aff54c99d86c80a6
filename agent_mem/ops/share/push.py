"""`push`: sending our memory to a remote, after merging whatever arrived there meanwhile."""

import random
import re
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model.encoding import lenient_text
from agent_mem.model.escapes import unquote
from agent_mem.model.merge.entry_diff import differing_lines
from agent_mem.model.secrets.purge_text import MARK
from agent_mem.model.secrets.redaction import MASK, masked, redact
from agent_mem.model.settings import REVIEW_SETTING
from agent_mem.model.text.truncate import shortened
from agent_mem.ops.branches.merge import Arrived, arrived
from agent_mem.ops.revise.move import finish_move
from agent_mem.ops.share.consent import Disclosure, disclosure, needs_consent
from agent_mem.ops.share.merge_remote import RemoteMerge, merge_fetched
from agent_mem.ops.share.remotes import (
    chosen_remote,
    drop_fetched,
    drop_if_purged,
    failing_as,
    fetch,
    keep_remote,
    state_for,
)
from agent_mem.ops.share.standing_changes import should_suggest_review
from agent_mem.ops.share.validate_remote import incoming
from agent_mem.store.history.head import read_head
from agent_mem.store.history.repository import History
from agent_mem.store.local.remote_contact import clear_failures
from agent_mem.store.local.sharing_state import SharingState
from agent_mem.store.remote import transfer as transport
from agent_mem.workspace.review.change_text import Described
from agent_mem.workspace.transaction import checkpoint_before
from agent_mem.workspace.workspace import Workspace

_MAX_ATTEMPTS = 20
_COMMENT = r" <!-- (?:id:|note )[^<>\n]*-->"


class Pushed(NamedTuple):
    remote: str
    # The number of commits sent, which is 0 if the remote was up to date.
    commits: int
    # The changes that were merged from the remote before sending.
    merged: list[Arrived]
    commit: str
    # Whether nothing was sent, because a first push to the project's origin needs `yes`.
    needs_yes: bool = False
    # What that push would send.
    would_send: Disclosure | None = None
    # These three are as in the result of `pull`.
    review: str = "off"
    suggests_review: bool = False
    standing: Sequence[Described] = ()


def push(
    workspace: Workspace,
    remote: str | None = None,
    *,
    after_purge: bool = False,
    origin: bool = False,
    yes: bool = False,
) -> Pushed:
    """Commits pending changes, merges the remote's new commits, and sends ours to the remote.

    `remote` is the URL of a git repository, and is saved as the default for later calls. `origin` uses the project's
    own origin instead, under refs/amem/. The first push there needs `yes`, and without it only reports what it would
    send. Nothing is sent if a new commit holds a secret. After a `purge`, pass `after_purge` to replace the remote's
    history, which a push otherwise never does.
    """
    url = chosen_remote(workspace, remote, origin)
    with failing_as("Push"):
        pushed = push_to(workspace, url, after_purge=after_purge, yes=yes)
    return pushed._replace(
        review=workspace.config.text(REVIEW_SETTING),
        suggests_review=should_suggest_review(workspace, pushed.standing, is_final=True),
    )


def push_to(
    workspace: Workspace,
    url: str,
    *,
    after_purge: bool = False,
    yes: bool = False,
    on_answer: Callable[[], None] = lambda: None,
) -> Pushed:
    """Pushes to a remote that is already chosen. `on_answer` is called when that remote has answered."""
    finish_move(workspace)
    shown = transport.shown_url(url)
    head = fetch(workspace, url, on_answer)
    if not yes and needs_consent(workspace.store, url, head):
        would_send = disclosure(workspace, head.commit)
        drop_if_purged(workspace, head.commit)
        return Pushed(shown, 0, [], read_head(workspace.store).commit, needs_yes=True, would_send=would_send)
    merges: list[RemoteMerge] = []
    try:
        commit, count = _merge_and_send(workspace, url, head, after_purge, merges)
    except AmemError:
        # The merge stays, and no later pull would list what it brought.
        workspace.warn(*(_merged_anyway(change) for merge in merges for change in merge.standing))
        raise
    clear_failures(workspace.store, "pull", "push")
    standing = [change for merge in merges for change in merge.standing]
    return Pushed(shown, count, [arrived(merge.report) for merge in merges], commit, standing=standing)


def _merge_and_send(
    workspace: Workspace, url: str, head: transport.RemoteHead, after_purge: bool, merges: list[RemoteMerge]
) -> tuple[str, int]:
    """Returns our newest commit and the number of commits sent. Each merge that it makes is added to `merges`."""
    for attempt in range(_MAX_ATTEMPTS):
        if attempt:
            # Someone else pushed first. The delay is random, so that competing pushes do not collide again.
            time.sleep(random.uniform(0, 0.05 * attempt))
            head = fetch(workspace, url)
        _check_before_merging(workspace, state_for(workspace, url, head.commit), head.commit, after_purge)
        pulled = merge_fetched(workspace, url, head.commit)
        if pulled.commit:
            merges.append(pulled)
        _check_purges(pulled.state, after_purge)
        commit, count = _outgoing(workspace, "" if pulled.state.purge_unpushed else head.commit)
        if not count:
            return commit, 0
        if transport.send(workspace.store, url, head, commit):
            keep_remote(workspace, url, pulled.state._replace(seen=commit, purge_unpushed=False))
            return commit, count
    raise AmemError(f"The remote moved during each of {_MAX_ATTEMPTS} tries.", "Nothing is lost. Try again.")


def _merged_anyway(change: Described) -> str:
    author = f" by {change.author}" if change.author else ""
    line = f"{change.target} {change.change}{author} [{', '.join(change.details)}]: {change.text}"
    return f"Merged from the remote before the push failed: {shortened(line, len(line))}"


def _check_before_merging(workspace: Workspace, state: SharingState, tip: str, after_purge: bool) -> None:
    """Raises AmemError if a purge blocks the push, after dropping fetched objects that may hold purged text."""
    try:
        _check_purges(state, after_purge)
        if state.purge_unpushed and tip != state.seen:
            raise AmemError("The remote has moved since the last pull.", "Run `amem pull`, then this again.")
    except AmemError:
        if not state.purge_owed:
            drop_fetched(workspace)
        raise


def _check_purges(state: SharingState, after_purge: bool) -> None:
    """Raises AmemError if a teammate's purge is unfinished here, or if ours needs `after_purge`."""
    if state.purge_owed:
        raise AmemError("A teammate purged something that this history still holds.", "Run `amem purge --yes` first.")
    if state.purge_unpushed and not after_purge:
        raise AmemError("The remote's history holds what was purged here.", "`amem push --after-purge` replaces it.")


def _outgoing(workspace: Workspace, tip: str) -> tuple[str, int]:
    """Returns our newest commit and the number of commits to send, after checking them for secrets."""
    with workspace.locked(), History(workspace.store) as history:
        checkpoint_before(workspace, "push")
        head, theirs = history.head(), incoming(history, tip)
        if theirs.is_whole_project:
            raise AmemError(
                "The remote is the project's own repository, and amem never writes to its branches.",
                "Use --origin, give memory a repository of its own with --remote, or use `amem track --enable`.",
            )
        if history.files(head) == theirs.blobs and not theirs.renamed:
            return head, 0
        shared = {revision.commit for revision in history.ancestry(tip)}
        revisions = [revision for revision in history.ancestry(head) if revision.commit not in shared]
        versions: dict[str, dict[str, str]] = {}
        for revision in revisions:
            _refuse_secrets(history.message(revision.commit), f"the message of commit {revision.commit[:7]}")
            _refuse_secrets(revision.author, f"the author of commit {revision.commit[:7]}")
            for path, (_, blob) in history.changes(revision).items():
                if blob and path not in theirs.blobs:
                    _refuse_secrets(path, f"the name of {masked(path)}")
                if blob:
                    versions.setdefault(path, {}).setdefault(blob, revision.commit)
        for path, commits in versions.items():
            _check_new_lines(history, path, history.blob(theirs.blobs.get(path)) or b"", commits)
        return head, len(revisions)


def _check_new_lines(history: History, path: str, shared: bytes, commits: dict[str, str]) -> None:
    """Checks each line of a file's versions once. `commits` maps each blob, newest first, to its commit."""
    checked, newer = set[bytes](), shared
    for blob, commit in commits.items():
        data = history.blob(blob) or b""
        # Entries are appended, so most versions are the start of the one after them.
        if not newer.startswith(data):
            old, new = differing_lines(newer, data)
            # These lines are on the remote already, or were checked with a newer version.
            checked.update((old or b"").split(b"\n"))
            lines = [line for line in (new or b"").split(b"\n") if line not in checked]
            checked.update(lines)
            _refuse_secrets(lenient_text(b"\n".join(lines)), f"{path} (commit {commit[:7]})")
            newer = data


def _refuse_secrets(text: str, where: str) -> None:
    """Raises AmemError if the text holds a secret. `where` names the text in the message."""
    # amem's comments are scanned separately, because one that follows "password:" would look like the password.
    comments = re.findall(_COMMENT, text)
    values = {unquote(word.partition(":")[2]) for comment in comments for word in comment.split()}
    text = "\n\n".join((re.sub(_COMMENT, "", text), *values))
    # The mark that a purge leaves would look like a password too, so it is replaced with the redaction mask.
    if kinds := redact(text.replace(MARK, MASK)).kinds:
        raise AmemError(
            f"{where} holds a secret ({', '.join(kinds)}).",
            "Nothing was sent. `amem purge --text - --yes`, given it on stdin, erases it from the history too.",
        )
