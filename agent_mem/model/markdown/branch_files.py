"""The three files that describe a branch, and the record that its merge leaves in `decisions.md`."""

from agent_mem.model import times
from agent_mem.model.encoding import plain
from agent_mem.model.locations import layer_folder
from agent_mem.model.markdown.draft import Files

NO_PURPOSE = "Purpose not specified."
FOLLOWS = "Memory of the code branch "
SUMMARY_ONLY = "Only the summary was kept."
_ITEMS = "## Items"


def new_branch_files(name: str, purpose: str, now: int, items: list[str] | None = None) -> Files:
    listed = "".join(f"{number}. {item}\n" for number, item in enumerate(items or (), 1))
    texts = {
        "purpose.md": f"# Branch: {name}\n\n{purpose or NO_PURPOSE}\n\nCreated: {times.day(now)}\n",
        "commits.md": f"# Commits: {name}\n\nMilestone log for this branch.\n",
        "trace.md": f"# Trace: {name}\n\nFine-grained execution log.\n" + (listed and f"\n{_ITEMS}\n{listed}"),
    }
    return {layer_folder(name) + file: text.encode() for file, text in texts.items()}


def purpose_in(text: str) -> str:
    lines = (line for line in plain(text).split("\n") if not line.startswith(("# Branch", "Created: ")))
    return " ".join(" ".join(lines).split())


def items_in(trace: str) -> list[str]:
    lines = plain(trace).partition(f"\n{_ITEMS}\n")[2].partition("\n#")[0].split("\n")
    return [item.strip() for number, _, item in (line.partition(". ") for line in lines) if number.isdecimal()]


def milestone(message: str, now: int) -> str:
    # Without brackets around the time, so that it is no entry when a merge copies it.
    return f"- {times.minute(now)}: {' '.join(message.split())}\n"


def merge_record_start(name: str, purpose: str) -> str:
    """Up to the summary, and without the date. The backslash keeps a purpose from reading as Markdown of ours."""
    escape = "\\" * purpose.startswith(("-", "*", "+", "#", "<", "=", ">", "|", "`", "~"))
    return f"Merged branch: {name}\n### Purpose\n{escape}{purpose or NO_PURPOSE}\n"


def merge_record_end(commits: str) -> str:
    lines = [line for line in plain(commits).split("\n") if line.startswith("- ") and not line.startswith("- [")]
    return "### Commits\n" + ("\n".join(lines[-10:]) or "None.") + "\n"
