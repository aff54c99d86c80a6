"""What amem has to know of a coding agent."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from agent_mem.clients.events import Event, Payload

# The rule file that most agents read.
AGENTS_MD = "AGENTS.md"
HOOK_SECONDS = 30


class Hooks(NamedTuple):
    # The agent's name for each event that we listen to, and what it is to us.
    events: Mapping[str, str]
    # Whether a payload comes from this agent, which may be running the hooks of another.
    is_caller: Callable[[Payload], bool]
    # From what the event is to us, and its payload.
    read: Callable[[str, Payload], Event]
    # From the agent's name for the event, and the text for the model.
    reply: Callable[[str, str], Payload]


class RuleFile(NamedTuple):
    path: str
    # It is made only where the first of these paths exists, and the second does not.
    where: str = ""
    unless: str = ""
    # What a new file starts with.
    header: str = ""
    # The agent drops what comes after this many bytes, so our block goes first.
    limit: int = 0
    # While it exists, the agent reads none of its other files.
    is_override: bool = False


class Rules(NamedTuple):
    files: tuple[RuleFile, ...]
    # Other agents' files that it always loads too.
    also_reads: tuple[str, ...] = ()
    # Whether `@AGENTS.md` in its file loads that one.
    has_imports: bool = False
    # If there are any: it loads AGENTS.md by itself until one of these exists.
    hides_agents_md: tuple[str, ...] = ()
    # Where it keeps one file for each rule.
    folder: str = ""


class Place(NamedTuple):
    """A path from the project's folder, and one from the home folder. Empty where the agent has none."""

    project: str = ""
    home: str = ""


class Commands(NamedTuple):
    folder: Place
    suffix: str = ".md"
    # What stands for the user's words.
    arguments: str = "$ARGUMENTS"


class HookSettings(NamedTuple):
    file: Place
    # From the command, and the matcher of a tool event or "", to one item in the event's list.
    item: Callable[[str, str], Payload]
    # Matches its shell, read and edit tools.
    tools: str
    # What the file must have at its top level.
    required: tuple[tuple[str, object], ...] = ()
    allows_comments: bool = False


def grouped_hook(command: str, matcher: str, timeout: int = HOOK_SECONDS) -> Payload:
    """The shape that Claude Code, Codex and Gemini share."""
    return with_matcher(matcher, {"hooks": [{"type": "command", "command": command, "timeout": timeout}]})


def with_matcher(matcher: str, item: Payload) -> Payload:
    return {"matcher": matcher, **item} if matcher else item


class Client(NamedTuple):
    name: str
    title: str
    rules: Rules
    skills: Place
    # Besides its rule files, what shows that a project uses it.
    signs: tuple[str, ...]
    # What shows, in the home folder, that it is installed.
    home_sign: str
    hooks: Hooks | None = None
    hook_settings: HookSettings | None = None
    commands: Commands | None = None
    # Where MCP servers are registered, in JSON or TOML.
    mcp: Place = Place()
    # The key for the address of a server that speaks streamable HTTP.
    mcp_url_key: str = "url"
    # What the user has to do after `install`.
    approval: str = ""
