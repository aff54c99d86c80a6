"""What click's parser does not tell: an option that was given twice, and where each word stood."""

import click

_VALUES, _LAYOUT = "amem.values", "amem.layout"


class Layout:
    """A plain class, since making a named tuple would slow every start."""

    # How many words follow `--`.
    literal: int = 0
    # The bare words right after the value of an option that takes a list, and that option.
    after_list: tuple[str, ...] = ()
    list_option: str = ""


def layout() -> Layout:
    """Of the command that is running."""
    found: Layout = click.get_current_context().meta.get(_LAYOUT, Layout())
    return found


def check_options(context: click.Context, args: list[str]) -> None:
    """Refuse an option with two different values, and note the layout. click must have accepted `args` already."""
    if context.resilient_parsing or context.ignore_unknown_options:
        return
    options = {
        flag: option
        for option in context.command.params
        if isinstance(option, click.Option)
        for flag in (*option.opts, *option.secondary_opts)
    }
    found, open_list, words = Layout(), "", iter(args)
    for word in words:
        if word == "--":
            found.literal = len(list(words))
        elif word == "-" or not word.startswith("-"):
            if not context.allow_interspersed_args:
                return
            if open_list and word != "-" and len(word.split()) == 1:
                found.after_list, found.list_option = (*found.after_list, word), open_list
            else:
                open_list = ""
        else:
            flag, attached = _flag_and_value(word, options)
            option, open_list = options.get(flag), ""
            if option and option.secondary_opts:
                _note(context, option, flag, "")
            elif option and not option.is_flag:
                value = next(words, "") if attached is None else attached
                if not option.multiple:
                    _note(context, option, flag, value)
                elif option.name in ("tags", "refs"):
                    if attached is None and value in options:
                        raise click.UsageError(f"{flag} needs a value before {value}.", context)
                    open_list = flag
    context.meta[_LAYOUT] = found


def _flag_and_value(word: str, options: dict[str, click.Option]) -> tuple[str, str | None]:
    """Splits `--limit=5`, `-n5` and `-qn5`."""
    if word.startswith("--"):
        flag, equals, value = word.partition("=")
        return flag, value if equals else None
    for at, letter in enumerate(word[1:], 2):
        if (option := options.get(f"-{letter}")) and not option.is_flag:
            return f"-{letter}", word[at:] or None
    return word, None


def _note(context: click.Context, option: click.Option, flag: str, value: str) -> None:
    """The values are shared by `amem` and its command, since a global option can stand on both sides."""
    earlier_flag, earlier = context.meta.setdefault(_VALUES, {}).setdefault(option.name, (flag, value))
    if option.is_flag and flag != earlier_flag:
        raise click.UsageError(f"Give {earlier_flag} or {flag}, not both.", context)
    if value != earlier and option.type(value, option, context) != option.type(earlier, option, context):
        raise click.UsageError(f"{flag} is given twice, as {earlier[:40]!r} and {value[:40]!r}. Give it once.", context)
