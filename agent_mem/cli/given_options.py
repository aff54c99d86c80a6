"""Finds what click's parser does not report: options that were given twice, and where each word was on the line."""

import click

# These are keys in click's `context.meta`.
_VALUES_KEY, _POSITIONS_KEY = "amem.values", "amem.positions"


class WordPositions:
    """Where the command's bare words were, relative to `--` and to the options.

    It is a plain class, because defining a named tuple would slow every start.
    """

    # The number of words after `--`, which are always taken literally.
    literal_count: int = 0
    # The bare words that directly follow a list option's value, and that option: `b` and `--tags` in `--tags a b`.
    after_list: tuple[str, ...] = ()
    list_option: str = ""


def word_positions() -> WordPositions:
    """Returns the positions that `check_options` recorded for the running command."""
    positions: WordPositions = click.get_current_context().meta.get(_POSITIONS_KEY, WordPositions())
    return positions


def refuse_unless_literal(message: str) -> None:
    """Raises a usage error, unless the user has put `--` before the words."""
    if not word_positions().literal_count:
        raise click.UsageError(message, click.get_current_context())


def check_options(context: click.Context, args: list[str]) -> None:
    """Refuses an option with two different values, and records the word positions.

    click must already have accepted `args`.
    """
    if context.resilient_parsing or context.ignore_unknown_options:
        return
    options = {
        flag: option
        for option in context.command.params
        if isinstance(option, click.Option)
        for flag in (*option.opts, *option.secondary_opts)
    }
    positions = WordPositions()
    # This is the list option, such as `--tags`, whose value came just before the current word.
    list_flag = ""
    words = iter(args)
    for word in words:
        if word == "--":
            positions.literal_count = len(list(words))
        elif word == "-" or not word.startswith("-"):
            if not context.allow_interspersed_args:
                # In a group, this word is the subcommand, which checks the rest itself.
                return
            if list_flag and word != "-" and len(word.split()) == 1:
                positions.after_list = (*positions.after_list, word)
                positions.list_option = list_flag
            else:
                list_flag = ""
        else:
            flag, attached = _flag_and_value(word, options)
            option = options.get(flag)
            list_flag = ""
            if option and option.secondary_opts:
                _record_value(context, option, flag, "")
            elif option and not option.is_flag:
                value = next(words, "") if attached is None else attached
                if not option.multiple:
                    _record_value(context, option, flag, value)
                elif option.name in ("tags", "refs"):
                    if attached is None and value in options:
                        raise click.UsageError(f"{flag} needs a value before {value}.", context)
                    list_flag = flag
    context.meta[_POSITIONS_KEY] = positions


def _flag_and_value(word: str, options: dict[str, click.Option]) -> tuple[str, str | None]:
    """Splits `--limit=5`, `-n5` or `-qn5` into the flag and its value. The value is None if none is attached."""
    if word.startswith("--"):
        flag, equals, value = word.partition("=")
        return flag, value if equals else None
    for end, letter in enumerate(word[1:], 2):
        if (option := options.get(f"-{letter}")) and not option.is_flag:
            return f"-{letter}", word[end:] or None
    return word, None


def _record_value(context: click.Context, option: click.Option, flag: str, value: str) -> None:
    """Records an option's value, and raises a usage error if it conflicts with an earlier one.

    `amem` and its command share the recorded values, because a global option can come before or after the command.
    """
    recorded = context.meta.setdefault(_VALUES_KEY, {})
    earlier_flag, earlier = recorded.setdefault(option.name, (flag, value))
    if option.is_flag and flag != earlier_flag:
        raise click.UsageError(f"Give {earlier_flag} or {flag}, not both.", context)
    if value != earlier and option.type(value, option, context) != option.type(earlier, option, context):
        raise click.UsageError(f"{flag} is given twice, as {earlier[:40]!r} and {value[:40]!r}. Give it once.", context)
