"""Refuses command lines that an agent guessed wrong, and shows the right form.

In `amem remember list`, for example, `list` was meant as a subcommand, but it would be saved as text. Words after `--`
are never refused, nor is a sentence that only starts with such a word.
"""

from collections.abc import Mapping, Sequence
from typing import NoReturn

import click

from agent_mem.cli.given_options import word_positions
from agent_mem.model.entry import IMPORTANCES, KINDS
from agent_mem.model.text.argument_values import kind_named
from agent_mem.model.text.command_words import ADDING, CLOSING, COMMAND_FOR, DELETING, REOPENING, asks_for_a_list
from agent_mem.model.text.here_document import with_text

Words = Sequence[str]


def refuse(word: str, right_form: str) -> NoReturn:
    """Raises a usage error which says that `word` would be taken literally, and shows `right_form`."""
    from agent_mem.store.shell import with_local_stdin

    context = click.get_current_context()
    message = f"`{context.command_path}` would take {word[:40]!r} literally. If you mean that, put `--` before it."
    raise click.UsageError(f"{message} Otherwise use:\n{with_local_stdin(right_form)}", context)


def first_word(words: Words) -> str:
    """Returns the first word in lower case, or an empty string if there is none or it comes after `--`."""
    return words[0].lower() if len(words) > word_positions().literal_count else ""


def is_whole_text(word: str) -> bool:
    """Whether the argument is a whole text: several words that were quoted, or the `-` that reads stdin."""
    return word == "-" or len(word.split()) > 1


def _possible_subcommand(words: Words) -> str:
    """Returns the first word if it may be meant as a subcommand, or an empty string if it starts a sentence."""
    # `add decision "Chose X"` has a subcommand, but `add -> "use append"` is a lesson.
    is_three_part_form = len(words) == 3 and any(map(is_whole_text, words)) and words[1] not in ("->", "→")
    is_short = len(words) <= 2 or is_three_part_form
    # "Search works" is a sentence: nobody capitalizes a subcommand.
    if len(words) == 2 and words[0].istitle() and not is_whole_text(words[1]):
        return ""
    return first_word(words) if is_short or asks_for_a_list(words) else ""


def check_no_adding_word(words: Words, command: str) -> None:
    """Refuses `add`, `save` or a similar word before the text."""
    is_a_name = len(words) == 1 and words[0].istitle()
    if _possible_subcommand(words) in ADDING and not is_a_name:
        refuse(words[0], with_text(f"amem {command} -"))


def check_fact(words: Words, command: str, listing: str) -> None:
    """Refuses a subcommand, kind or option in the text of a new entry.

    `listing` is the command to suggest if the words ask for a list of such entries.
    """
    check_no_adding_word(words, command)
    word = _possible_subcommand(words)
    if meant := COMMAND_FOR.get(word):
        if meant == "recall" or (meant == "show ID" and len(words) == 1):
            meant = listing
        elif meant == "help":
            meant = f"help {command}"
        refuse(words[0], f"amem {meant}")
    if kind_named(word) in KINDS and command == "remember":
        refuse(words[0], with_text(f"amem remember --kind {kind_named(word)} -"))
    check_no_options(words)
    has_word_after_text = len(words) == 2 and is_whole_text(words[0]) and not word_positions().literal_count
    if has_word_after_text and (option := _option_for(words[1])):
        refuse(words[1], option)


def check_message(words: Words, command: str) -> None:
    """Refuses a commit message or session summary that is just one subcommand, such as `log`.

    Longer ones are accepted, because a real message can be as short as `update deps`.
    """
    word = first_word(words)
    if len(words) == 1 and word in ("list", "ls", "log", "history", "show", "status", "undo", "help"):
        meant = {"help": f"help {command}", "status": "status", "undo": "undo"}.get(word, "log")
        refuse(words[0], f"amem {meant}")


def check_new_text(words: Words) -> None:
    """Refuses words for `update` that were meant as an action or an option, and would replace the entry's text."""
    word = first_word(words)
    if len(words) == 2 and word in ("status", "state", "mark", "set"):
        word = words[1].lower()
    elif len(words) == 2 and (flag := _flags_by_name().get(word)):
        refuse(words[0], f"amem update ID {flag} VALUE")
    elif word.startswith(("text=", "content=")) or (len(words) == 2 and word in ("text", "content")):
        refuse(words[0], with_text("amem update ID -"))
    elif word.startswith(("title=", "problem=", "resolution=")):
        refuse(words[0], f"amem update ID --{word.partition('=')[0]} VALUE")
    elif len(words) > 1:
        # Any other text of several words is a sentence, whatever it starts with.
        word = ""
    if word in DELETING:
        refuse(words[0], "amem forget ID")
    if word in ("help", "show", "list", "status"):
        refuse(words[0], "amem help update" if word == "help" else "amem show ID")
    # The state may be written as `status=done` or `state=done`.
    state = word.rpartition("=")[2] if word.startswith("stat") else word
    if option := _option_for(word) or _state_option(state):
        refuse(words[0], f"amem update ID {option}")
    if len(words) > 1:
        check_no_adding_word(words, "update ID")
    check_no_options(words)


def check_query(words: Words) -> None:
    """Refuses a query for `recall` that was meant as a subcommand or an option, such as `list` or `last 5`."""
    if first_word(words) and asks_for_a_list(words):
        refuse(words[0], "amem recall [--kind KIND] [--last N]")
    if len(words) == 1 and first_word(words) == "help":
        refuse(words[0], "amem help recall")
    if len(words) == 2 and first_word(words) == "last" and words[1].isdecimal():
        refuse(words[0], f"amem recall --last {words[1]}")
    check_no_options(words, is_query=True)


def check_name(words: Words, right_forms: Mapping[str, str]) -> None:
    """Refuses a new branch's name that was meant as a subcommand.

    `words` starts with the name. `right_forms` maps each such subcommand to the right form.
    """
    if meant := right_forms.get(first_word(words)):
        refuse(words[0], f"amem {meant}")


def check_no_options(words: Words, *, is_query: bool = False) -> None:
    """Refuses an option that would become part of the text, like `importance=high` or the `b` of `--tags a b`."""
    positions = word_positions()
    if positions.literal_count or (len(words) == 1 and is_whole_text(words[0])):
        return
    flags = _flags_by_name()
    flag_for_word = {}
    for word in words:
        # In a query, `tag:auth` counts too, because that is how search engines write a filter.
        assignment = word.replace(":", "=", 1) if is_query else word
        name, _, value = assignment.partition("=")
        if value and name.lower() in flags:
            flag_for_word[word] = flags[name.lower()]
    # Beside two or more other words, `importance=high` is probably part of an unquoted sentence.
    if flag_for_word and (is_query or len(words) - len(flag_for_word) <= 1):
        word, flag = next(iter(flag_for_word.items()))
        refuse(word, f"{flag} VALUE")
    strays = [word for word in words if word in positions.after_list]
    others = [word for word in words if word not in strays]
    if strays and len(others) == 1 and is_whole_text(others[0]) and not is_query:
        refuse(strays[0], f"{positions.list_option} A {positions.list_option} B")


def _flags_by_name() -> dict[str, str]:
    """Maps each name that an agent might write without dashes to its flag.

    It covers the running command's options that take a value.
    """
    flags = {}
    for option in click.get_current_context().command.params:
        if not isinstance(option, click.Option) or option.is_flag or option.hidden:
            continue
        # The order is reversed so that the option's own name ends up mapped to its first long flag.
        for flag in reversed(option.opts):
            if flag.startswith("--") and flag not in ("--path", "--mode"):
                flags[flag[2:]] = flags[option.name or ""] = flag
            if flag == "--importance":
                flags["priority"] = flag
    return flags


def _option_for(word: str) -> str:
    """Returns the option that sets the importance or kind that the word names, or else an empty string."""
    if word.lower() in IMPORTANCES:
        return f"--importance {word.lower()}"
    return f"--kind {kind_named(word)}" if kind_named(word) in KINDS and "kind" in _flags_by_name() else ""


def _state_option(word: str) -> str:
    """Returns `--done` or `--reopen` if the word asks to close or reopen a task, or else an empty string."""
    if word in (*CLOSING, "done=true"):
        return "--done"
    return "--reopen" if word in (*REOPENING, "done=false") else ""
