"""Checks on what comes in: text, tags, choices, and the rules in a file's front matter."""

from collections.abc import Iterable, Sequence

from agent_mem.errors import AmemError
from agent_mem.model import limits
from agent_mem.model.encoding import lenient_text, plain
from agent_mem.model.entry import IMPORTANCES
from agent_mem.model.secrets.redaction import redact
from agent_mem.workspace.workspace import Workspace

Tags = str | Iterable[str]


def without_secrets(workspace: Workspace, text: str) -> str:
    """Returns the text with its credentials redacted, and warns if there were any."""
    try:
        text.encode()
    except UnicodeEncodeError:
        raise AmemError("The text is not valid UTF-8.", "Convert it to UTF-8 and try again.") from None
    redacted = redact(text)
    if redacted.kinds:
        workspace.warn(f"Redacted a secret ({', '.join(redacted.kinds)}). Save where it is kept, not its value.")
    return redacted.text


def refuse_secret_name(name: str, what: str) -> str:
    """Returns `name`, or raises if it holds a credential. A masked name would refer to something else."""
    if kinds := redact(name).kinds:
        raise AmemError(f"The {what} holds a secret ({', '.join(kinds)}).", "Use a name without it.")
    return name


def entry_text(workspace: Workspace, text: str, name: str = "text", *, required: bool = True) -> str:
    """Validates a text, and returns it as it is saved: trimmed, with LF line ends and without credentials."""
    text = plain(text).strip()
    if required and not text:
        raise AmemError(f"The {name} is empty.", f"Usage: give - for the {name}, and send it on stdin with <<'EOF'.")
    limits.check_size(
        f"The {name}",
        len(text.encode(errors="replace")),
        limits.ENTRY_BYTES,
        "Save a summary, and put the rest in a file with `amem write`.",
    )
    return text and without_secrets(workspace, text)


def one_line(workspace: Workspace, text: str, name: str) -> str:
    """Validates an optional text as `entry_text` does, and joins it into one line."""
    return " ".join(entry_text(workspace, text, name, required=False).split())


def listed(given: Tags) -> list[str]:
    """Returns the values, whether they were given one by one or with commas between them."""
    items = [given] if isinstance(given, str) else given
    return [value for item in items for part in item.split(",") if (value := " ".join(part.split()))]


def can_be_tag(text: str) -> bool:
    # Persian words and some emoji have joiners, which Python does not count as printable.
    return text.replace("\u200c", "").replace("\u200d", "").isprintable() and "<!--" not in text and len(text) <= 200


def tag_list(workspace: Workspace, given: Tags) -> tuple[str, ...]:
    tags: dict[str, str] = {}
    for tag in listed(entry_text(workspace, ",".join(listed(given)), "list of tags", required=False)):
        if not can_be_tag(tag):
            raise AmemError(f"Invalid tag {tag[:40]!r}.", "A tag is a word or a short phrase.")
        if tag := tag.lstrip("# "):
            tags.setdefault(tag.casefold(), tag)
    return tuple(tags.values())


def choice(name: str, given: str, choices: Sequence[str]) -> str:
    if (value := given.strip().lower()) in choices:
        return value
    raise AmemError(f"Unknown {name} {given[:40]!r}.", f"Choose from: {', '.join(choices)}.")


def importance_level(given: str) -> str:
    by_letter = {level[0]: level for level in IMPORTANCES}
    return choice("importance", by_letter.get(given.lower(), given), IMPORTANCES)


def check_growth(path: str, read_only: bool, limit: int, old_length: int, new_length: int) -> None:
    """Raises if the file is read-only, or if the change would grow it past its limit."""
    if read_only:
        raise AmemError(f".context/{path} is read-only.", "A person can take `read_only` out of its front matter.")
    if limit and new_length > max(limit, old_length):
        raise AmemError(
            f".context/{path} would have {new_length} characters, over its limit of {limit}.",
            "Shorten the text, use another file, or raise `limit` in its front matter.",
        )


def check_file_rules(path: str, old: bytes | None, new: bytes | None) -> None:
    """Raises if a change to a file breaks the `read_only` or `limit` in its front matter."""
    from agent_mem.model.markdown.front_matter import MAX_BYTES, front_matter

    before, after = (front_matter(lenient_text((data or b"")[:MAX_BYTES])) for data in (old, new))
    limit = after.limit or before.limit
    if before.read_only or limit:
        check_growth(path, before.read_only, limit, len(lenient_text(old)), len(lenient_text(new)))
