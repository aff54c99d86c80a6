"""Writes and parses the three files that describe a branch, and the record that its merge adds to `decisions.md`."""

from agent_mem.model import times
from agent_mem.model.encoding import plain
from agent_mem.model.locations import layer_folder
from agent_mem.model.markdown.draft import Files

NO_PURPOSE = "Purpose not specified."
# The purpose of a memory branch that follows a git branch starts with this.
FOLLOWS = "Memory of the code branch "
SUMMARY_ONLY = "Only the summary was kept."
_ITEMS_HEADING = "## Items"


def new_branch_files(name: str, purpose: str, now: int, items: list[str] | None = None) -> Files:
    """Returns the initial `purpose.md`, `commits.md` and `trace.md` of a branch, by path."""
    listed = "".join(f"{number}. {item}\n" for number, item in enumerate(items or (), 1))
    items_section = f"\n{_ITEMS_HEADING}\n{listed}" if listed else ""
    texts = {
        "purpose.md": f"# Branch: {name}\n\n{purpose or NO_PURPOSE}\n\nCreated: {times.day(now)}\n",
        "commits.md": f"# Commits: {name}\n\nMilestone log for this branch.\n",
        "trace.md": f"# Trace: {name}\n\nFine-grained execution log.\n{items_section}",
    }
    return {layer_folder(name) + file: text.encode() for file, text in texts.items()}


def purpose_in(text: str) -> str:
    """Returns the purpose in the text of a `purpose.md`, as one line."""
    lines = (line for line in plain(text).split("\n") if not line.startswith(("# Branch", "Created: ")))
    return " ".join(" ".join(lines).split())


def items_in(trace: str) -> list[str]:
    """Returns the numbered items in the text of a `trace.md`."""
    lines = plain(trace).partition(f"\n{_ITEMS_HEADING}\n")[2].partition("\n#")[0].split("\n")
    return [item.strip() for number, _, item in (line.partition(". ") for line in lines) if number.isdecimal()]


def milestone(message: str, now: int) -> str:
    """Returns a line for a branch's `commits.md`."""
    # The time has no brackets, so that the line is not parsed as an entry when a merge copies it.
    return f"- {times.minute(now)}: {' '.join(message.split())}\n"


def merge_record_start(name: str, purpose: str) -> str:
    """Returns the part of a merge record between its date and its summary."""
    # The backslash keeps the purpose from being parsed as an entry, a heading or other Markdown structure.
    escape = "\\" if purpose.startswith(("-", "*", "+", "#", "<", "=", ">", "|", "`", "~")) else ""
    return f"Merged branch: {name}\n### Purpose\n{escape}{purpose or NO_PURPOSE}\n"


def merge_record_end(commits: str) -> str:
    """Returns the end of a merge record, which lists the last ten milestones in `commits`."""
    lines = [line for line in plain(commits).split("\n") if line.startswith("- ") and not line.startswith("- [")]
    return "### Commits\n" + ("\n".join(lines[-10:]) or "None.") + "\n"
