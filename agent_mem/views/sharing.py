"""Formats the results of `push` and `pull` as text."""

from typing import TYPE_CHECKING

from agent_mem.views.branches import merge_counts, merge_notes, name_list
from agent_mem.views.changes import change_lines
from agent_mem.views.lines import counted, dry_run_suffix, entry_count

if TYPE_CHECKING:
    from agent_mem.ops.branches.merge import Arrived
    from agent_mem.ops.share.consent import Disclosure
    from agent_mem.ops.share.pull import Pulled
    from agent_mem.ops.share.push import Pushed

# Only a clone's listing is cut short, since it has the whole store.
_MAX_CLONED = 30
_REVIEW_SUGGESTION = "To hold such changes until you accept them, run `amem config set --local share.review rules`."


def _incoming_lines(arrived: "Arrived") -> list[str]:
    """Returns the lines that say what came from the remote, and who wrote it."""
    authors = name_list([f"{author} ({number})" for author, number in arrived.authors.items()])
    by_authors = f"; new ones by {authors}" if authors else ""
    return [f"Entries: {merge_counts(arrived)}{by_authors}", *merge_notes(arrived)]


def _standing_lines(result: "Pulled | Pushed", *, cloned: bool = False, dry_run: bool = False) -> list[str]:
    """Returns the text of each change to standing memory, and what review does or could do about it."""
    if not result.standing:
        return []
    shown = result.standing[:_MAX_CLONED] if cloned else result.standing
    lines = ["Changes to standing memory, which reaches every session:"]
    lines += [line for change in shown for line in change_lines(change)]
    if more := len(result.standing) - len(shown):
        way = (
            "--json has all"
            if dry_run
            else "`amem export` lists every entry, and .context/system/ has the pinned files"
        )
        lines.append(f"... and {more} more ({way})")
    if result.review != "off":
        lines.append(f"These changes {'would wait' if dry_run else 'wait'} in `amem inbox` until you accept them.")
    elif result.suggests_review:
        lines.append(_REVIEW_SUGGESTION)
    return lines


def pulled(result: "Pulled") -> str:
    cloned = " (cloned)" if result.cloned and not result.dry_run else ""
    lines = [f"PULLED: {result.remote} → .context/{cloned}{dry_run_suffix(result.dry_run)}"]
    if result.commit or (result.dry_run and result.committers):
        lines += _incoming_lines(result.arrived)
        if result.committers:
            lines.append(f"Commits by: {name_list(result.committers)}")
    elif result.remote_is_empty:
        lines.append("Already up to date. The remote has no memory yet.")
    else:
        lines.append("Already up to date.")
    lines += _standing_lines(result, cloned=result.cloned, dry_run=result.dry_run)
    if result.purge_owed and result.dry_run:
        lines.append("A teammate purged something. After the pull, `amem purge --yes` erases it here too.")
    elif result.purge_owed:
        lines.append(
            "A teammate purged something. It is hidden now; run `amem purge --yes` to erase it, before the next push."
        )
    return "\n".join(lines)


def pushed(result: "Pushed") -> str:
    if result.would_send:
        return _would_push(result.remote, result.would_send)
    sent = counted(result.commits, "commit") if result.commits else "already up to date"
    lines = [f"PUSHED: .context/ → {result.remote} ({sent})"]
    for arrived in result.merged:
        lines += ["Merged from the remote first:", *_incoming_lines(arrived)]
    return "\n".join((*lines, *_standing_lines(result)))


def _would_push(remote: str, sent: "Disclosure") -> str:
    summaries = counted(sent.session_summaries, "session summary", "session summaries")
    names = f": {name_list(sent.pinned_files)}" if sent.pinned_files else ""
    lines = (
        f"Would push: .context/ → {remote}",
        f"- {entry_count(sent.entries)}, including {sent.forgotten} forgotten and {summaries}",
        f"- {counted(len(sent.pinned_files), 'pinned file')}{names}",
        f"- {counted(sent.commits, 'commit')} of history, with the earlier text of all that was edited or forgotten",
        "Everyone who can read the repository could read all of this. If the project is public, that is everyone.",
        "No branch or tag would change. `amem purge` erases what must not be sent.",
    )
    return "\n".join(lines)
