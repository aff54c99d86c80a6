"""Words that are sub-commands in git and other tools, and that an agent may put where amem expects text."""

from collections.abc import Sequence

from agent_mem.model.entry import KINDS
from agent_mem.model.text.argument_values import kind_named

ADDING = ("add", "create", "new", "save", "store", "set", "append")
LISTING = ("list", "ls", "all", "recent", "latest")
DELETING = ("delete", "del", "rm", "remove", "forget", "drop")
CLOSING = ("done", "close", "closed", "complete", "completed", "finish", "finished", "resolve", "resolved")
REOPENING = ("reopen", "open", "undone")

# Maps each word to the amem command that does what it asks for.
COMMAND_FOR = {
    **dict.fromkeys(("list", "ls"), "recall"),
    **dict.fromkeys(DELETING, "forget ID"),
    **dict.fromkeys(("show", "get", "view", "read"), "show ID"),
    **dict.fromkeys(("search", "find", "query", "grep", "recall"), "search WORDS"),
    **dict.fromkeys(("update", "edit"), "update ID -"),
    **dict.fromkeys(("log", "history"), "log"),
    **{word: word for word in ("help", "status", "undo")},
}
_WORDS_AFTER_LIST = ("all", "last", "recent", "latest", "entries", "memories", "memory", "tags", "open")


def asks_for_a_list(words: Sequence[str]) -> bool:
    """Whether the words ask for a listing, like `list` or `list all decisions`, and unlike `list endpoints`."""
    if not words or words[0].lower() not in LISTING:
        return False
    return all(word.isdecimal() or word.lower() in _WORDS_AFTER_LIST or kind_named(word) in KINDS for word in words[1:])
