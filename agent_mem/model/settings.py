"""The settings, with their defaults, meanings and allowed values."""

from typing import NamedTuple

from agent_mem.errors import AmemError

FORMAT = 1

Value = bool | int | str


class Setting(NamedTuple):
    default: Value
    meaning: str
    choices: tuple[str, ...] = ()
    maximum: int = 999_999


SETTINGS = {
    "auto_commit": Setting(False, "commit after each remember, lesson and write"),
    "reflection.trigger": Setting(
        "manual", "auto-commit: snapshot and commit say when a reflection is due", ("manual", "auto-commit")
    ),
    "reflection.frequency": Setting(5, "commits between reflections"),
    "reflection.defrag_threshold": Setting(50, "entries in a file before defrag calls it oversized"),
    "reflection.defrag_size_kb": Setting(10, "the same, in KB"),
    "reflection.stale_days": Setting(30, "days without a change before defrag marks an entry stale"),
    "compact.retain_days": Setting(7, "days before compact archives an entry"),
    "search.semantic": Setting(False, "search by meaning too; needs the extra `semantic`"),
    "memory.backend": Setting("local", "graphiti: keep a copy in a graph too", ("local", "graphiti")),
    "memory.group_id": Setting("", "the project's group in that graph; `amem graph connect` picks one"),
    "branches.follow_git": Setting(False, "the memory branch follows the project's git branch"),
    "hooks.capture": Setting(True, "hooks keep each session's summary, fixed failures and the user's messages"),
    "hooks.sync_rules": Setting(True, "at the end of a turn, hooks refresh the rule files that `sync` wrote"),
}

# `track --by-branch` writes this to `config.yaml`, for the whole team.
BY_BRANCH_SETTING = "track.by_branch"
TRACK_SETTINGS = {BY_BRANCH_SETTING: Setting(False, "in a tracked store, each git branch has files of its own")}
JUDGE_SETTING, REVIEW_SETTING, AUTO_SHARE_SETTING = "learn.with", "share.review", "share.auto"
REVIEW_LEVELS = ("off", "rules", "all")
# These are one person's, so `config.yaml` cannot set them. The maximums keep a hook's text under every known cap.
LOCAL_SETTINGS = {
    "hooks.snapshot_bytes": Setting(8400, "the most bytes that the start hook sends", maximum=8400),
    "hooks.max_notes": Setting(5, "the most notes that a hook sends for a prompt or a tool call", maximum=9),
    REVIEW_SETTING: Setting("off", "which changes by others wait in the inbox", REVIEW_LEVELS),
    AUTO_SHARE_SETTING: Setting(False, "the start hook pulls, and the end of a turn pushes"),
    JUDGE_SETTING: Setting("", "the client or command that judges a batch of messages when one is due"),
}

# The npm tool wrote these keys. amem keeps them, and still lets them be set.
OLD_SETTINGS = {
    "auto_commit_interval": Setting(10, "not used"),
    "reflection.model": Setting("", "not used"),
    "system_files_max": Setting(10, "not used"),
    "memory_files_max": Setting(25, "not used"),
    "branch": Setting("main", "the active branch until the first `amem switch`"),
}

# `personal` keeps this store and a team's from being merged through one remote.
PERSONAL_CONFIG = (
    f"# agent-mem configuration: these settings apply to all your projects\nformat: {FORMAT}\npersonal: true\n"
)
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def typed_value(key: str, given: object) -> Value:
    """Validates a value from the command line or the file, and converts it to the type of its key."""
    setting = SETTINGS.get(key) or LOCAL_SETTINGS.get(key) or TRACK_SETTINGS.get(key) or OLD_SETTINGS.get(key)
    if not setting:
        raise AmemError(f"There is no setting {key!r}.", f"The settings are: {', '.join(SETTINGS | LOCAL_SETTINGS)}.")
    text = str(given).strip()
    if isinstance(setting.default, bool):
        if text.lower() in _BOOLEANS:
            return _BOOLEANS[text.lower()]
        expected = "true or false"
    elif isinstance(setting.default, int):
        if text.isascii() and text.isdecimal() and len(text) <= 6 and int(text) <= setting.maximum:
            return int(text)
        expected = f"a whole number from 0 to {setting.maximum}"
    elif key == "memory.group_id":
        # Graphiti accepts episodes for a group with any other name, but then loses them.
        if text.isascii() and len(text) <= 100 and all(char.isalnum() or char in "_-" for char in text):
            return text
        expected = "at most 100 ASCII letters, digits, _ and -"
    elif text.isprintable() and (text in setting.choices or not setting.choices):
        return text
    else:
        expected = " or ".join(setting.choices) or "one line of text"
    level = "--local " if key in LOCAL_SETTINGS else ""
    raise AmemError(f"{key} must be {expected}, not {text[:80]!r}.", f"Run `amem config set {level}{key} VALUE`.")


def is_as_generated(text: str, key: str) -> bool:
    """Whether the config still has the line that `init` wrote for this key, which states no choice of anyone's."""
    return key in SETTINGS and " ".join(_template_line(key, SETTINGS[key].default).split()) in " ".join(text.split())


def as_chosen(text: str, key: str) -> str:
    """Marks the key's line, so that a default value which someone has set differs from one that `init` wrote."""
    meaning = SETTINGS[key].meaning if is_as_generated(text, key) else ""
    return text.replace(f"# {meaning}", f"# set here: {meaning}") if meaning else text


def as_written(value: object) -> str:
    """Returns a setting's value as it is written in YAML."""
    if value is None:
        return "null"
    return str(value).lower() if isinstance(value, bool) else str(value)


def _template_line(key: str, value: Value) -> str:
    section, _, name = key.rpartition(".")
    written = str(value).lower() or '""'
    return f"{'  ' if section else ''}{name}: {written}  # {SETTINGS[key].meaning}"


def config_template(values: dict[str, Value]) -> str:
    """Returns the text of a new `config.yaml`, with a comment on each setting. `values` override the defaults."""
    lines = ["# agent-mem configuration", f"format: {FORMAT}"]
    for key, setting in SETTINGS.items():
        section = key.rpartition(".")[0]
        if section and f"{section}:" not in lines:
            lines.append(f"{section}:")
        lines.append(_template_line(key, values.get(key, setting.default)))
    return "\n".join(lines) + "\n"
