"""Refuses words that were meant as a sub-command or an option, and would otherwise be taken for text or a name.

Words after `--` are never refused, nor is a sentence that only starts with such a word.
"""

from collections.abc import Mapping, Sequence
from typing import NoReturn

import click

from agent_mem.cli.given_options import layout
from agent_mem.model.entry import IMPORTANCES, KINDS
from agent_mem.model.text.argument_values import kind_named
from agent_mem.model.text.command_words import ADDING, CLOSING, COMMAND_FOR, DELETING, REOPENING, asks_for_a_list
from agent_mem.model.text.here_document import with_text

Words = Sequence[str]


def refuse(word: str, right_form: str) -> NoReturn:
    context = click.get_current_context()
    message = f"`{context.command_path}` would take {word[:40]!r} literally. If you mean that, put `--` before it."
    raise click.UsageError(f"{message} Otherwise use:\n{right_form}", context)


def first_word(words: Words) -> str:
    """In lower case, or "" if it follows `--`."""
    return words[0].lower() if len(words) > layout().literal else ""


def is_whole_text(word: str) -> bool:
    """Whether it is quoted text, or the `-` that stands for text."""
    return word == "-" or len(word.split()) > 1


def _leading_word(words: Words) -> str:
    """The first word, unless it begins an unquoted sentence."""
    is_short = len(words) <= 2 or (len(words) == 3 and any(map(is_whole_text, words)) and words[1] not in ("->", "→"))
    # "Search works" is a sentence: nobody writes a sub-command with a capital.
    if len(words) == 2 and words[0].istitle() and not is_whole_text(words[1]):
        return ""
    return first_word(words) if is_short or asks_for_a_list(words) else ""


def check_no_adding_word(words: Words, command: str) -> None:
    """For `add` and its like before the text."""
    is_a_name = len(words) == 1 and words[0].istitle()
    if _leading_word(words) in ADDING and not is_a_name:
        refuse(words[0], with_text(f"amem {command} -"))


def check_fact(words: Words, command: str, listing: str) -> None:
    """For the text of a new entry. `listing` is the command that lists such entries."""
    check_no_adding_word(words, command)
    word = _leading_word(words)
    if meant := COMMAND_FOR.get(word):
        if meant == "recall" or (meant == "show ID" and len(words) == 1):
            meant = listing
        elif meant == "help":
            meant = f"help {command}"
        refuse(words[0], f"amem {meant}")
    if kind_named(word) in KINDS and command == "remember":
        refuse(words[0], with_text(f"amem remember --kind {kind_named(word)} -"))
    check_no_options(words)
    if len(words) == 2 and is_whole_text(words[0]) and not layout().literal and (option := _option_for(words[1])):
        refuse(words[1], option)


def check_message(words: Words, command: str) -> None:
    """For a message or a summary, which may well be as short as `update deps`."""
    word = first_word(words)
    if len(words) == 1 and word in ("list", "ls", "log", "history", "show", "status", "undo", "help"):
        meant = {"help": f"help {command}", "status": "status", "undo": "undo"}.get(word, "log")
        refuse(words[0], f"amem {meant}")


def check_new_text(words: Words) -> None:
    """For `update`, where a misread word would replace the entry's text."""
    word = first_word(words)
    if len(words) == 2 and word in ("status", "state", "mark", "set"):
        word = words[1].lower()
    elif len(words) == 2 and (flag := _flags().get(word)):
        refuse(words[0], f"amem update ID {flag} VALUE")
    elif word.startswith(("text=", "content=")) or (len(words) == 2 and word in ("text", "content")):
        refuse(words[0], with_text("amem update ID -"))
    elif word.startswith(("title=", "problem=", "resolution=")):
        refuse(words[0], f"amem update ID --{word.partition('=')[0]} VALUE")
    elif len(words) > 1:
        word = ""
    if word in DELETING:
        refuse(words[0], "amem forget ID")
    if word in ("help", "show", "list", "status"):
        refuse(words[0], "amem help update" if word == "help" else "amem show ID")
    if option := _option_for(word) or _state_option(word.rpartition("=")[2] if word.startswith("stat") else word):
        refuse(words[0], f"amem update ID {option}")
    if len(words) > 1:
        check_no_adding_word(words, "update ID")
    check_no_options(words)


def check_query(words: Words) -> None:
    """For `recall`."""
    if first_word(words) and asks_for_a_list(words):
        refuse(words[0], "amem recall [--kind KIND] [--last N]")
    if len(words) == 1 and first_word(words) == "help":
        refuse(words[0], "amem help recall")
    if len(words) == 2 and first_word(words) == "last" and words[1].isdecimal():
        refuse(words[0], f"amem recall --last {words[1]}")
    check_no_options(words, is_query=True)


def check_name(words: Words, meanings: Mapping[str, str]) -> None:
    """For a new branch's name and the words after it. `meanings` has the right form for each sub-command word."""
    if meant := meanings.get(first_word(words)):
        refuse(words[0], f"amem {meant}")


def check_no_options(words: Words, *, is_query: bool = False) -> None:
    """For `importance=high` beside the text, and for `--tags a b`, whose `b` would join the text."""
    found = layout()
    if found.literal or (len(words) == 1 and is_whole_text(words[0])):
        return
    flags = _flags()
    # A query can also have them as `tag:auth`, which is how search engines write a filter.
    parts = {word: (word.replace(":", "=", 1) if is_query else word).partition("=") for word in words}
    named = {word: flags[name.lower()] for word, (name, _, value) in parts.items() if value and name.lower() in flags}
    if named and (is_query or len(words) - len(named) <= 1):
        word, flag = next(iter(named.items()))
        refuse(word, f"{flag} VALUE")
    strays = [word for word in words if word in found.after_list]
    others = [word for word in words if word not in strays]
    if strays and len(others) == 1 and is_whole_text(others[0]) and not is_query:
        refuse(strays[0], f"{found.list_option} A {found.list_option} B")


def _flags() -> dict[str, str]:
    """The running command's options that take a value, by each name that an agent might write without dashes."""
    return {
        name: flag
        for option in click.get_current_context().command.params
        if isinstance(option, click.Option) and not option.is_flag and not option.hidden
        for flag in reversed(option.opts)
        if flag.startswith("--") and flag not in ("--path", "--mode")
        for name in (flag[2:], option.name or "", *(["priority"] if flag == "--importance" else []))
    }


def _option_for(word: str) -> str:
    if word.lower() in IMPORTANCES:
        return f"--importance {word.lower()}"
    return f"--kind {kind_named(word)}" if kind_named(word) in KINDS and "kind" in _flags() else ""


def _state_option(word: str) -> str:
    if word in (*CLOSING, "done=true"):
        return "--done"
    return "--reopen" if word in (*REOPENING, "done=false") else ""
