"""The types that describe a coding agent: its rule files, hooks, slash commands and settings."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from agent_mem.clients.events import Hooks, Payload
from agent_mem.clients.hook_commands import OR_EXIT

# Most agents read this rule file.
AGENTS_MD = "AGENTS.md"
HOOK_SECONDS = 30


class RuleFile(NamedTuple):
    """A file of instructions that an agent loads, and to which amem adds a block."""

    path: str
    # The file is created only if the path `where` exists and the path `unless` does not. Either may be empty.
    where: str = ""
    unless: str = ""
    # A new file starts with this text.
    header: str = ""
    # The agent ignores everything after this many bytes, so our block goes first. 0 means no limit.
    limit: int = 0
    # While an override file exists, the agent reads none of its other rule files.
    is_override: bool = False
    # `install --local` writes this file instead of the agent's others. Nothing else creates it.
    is_personal: bool = False
    # The file is another agent's too, so it does not show that a project uses this one.
    is_borrowed: bool = False
    # Zed reads this file instead of AGENTS.md. So beside the user's AGENTS.md, it may not exist for amem's block alone.
    precedes_agents_md: bool = False
    # The file is created only if this other one of the agent's gets no block.
    instead_of: str = ""
    # With this file, the rules for certain paths go in this folder.
    scoped_folder: str = ""


class ScopedRules(NamedTuple):
    """Where an agent keeps the rule files that it loads only for certain paths."""

    folder: str
    suffix: str
    # This front matter names the globs, through `{json}` for a JSON list or `{commas}` for a plain one.
    header: str


class Rules(NamedTuple):
    """Which rule files an agent loads."""

    files: tuple[RuleFile, ...]
    # The agent always loads these files of other agents too.
    also_reads: tuple[str, ...] = ()
    # If this is true, writing `@AGENTS.md` in the agent's own file loads AGENTS.md.
    has_imports: bool = False
    # An agent that lists files here loads AGENTS.md by itself, unless one of them exists.
    hides_agents_md: tuple[str, ...] = ()
    # The agent keeps one file for each rule in this folder, if it has one.
    folder: str = ""
    scoped: ScopedRules | None = None
    # When a context starts for one of these reasons, the agent may keep the rule files as it loaded them earlier.
    kept_on: tuple[str, ...] = ("compact",)


class Place(NamedTuple):
    """A path relative to the project, and one relative to the home folder. Each is empty if the agent has none."""

    project: str = ""
    home: str = ""
    # If the agent has a file for one person's settings in a project, `install --local` uses it instead of `project`.
    personal: str = ""
    # The JSON file may have comments and trailing commas, and its name may end in `.jsonc` instead.
    is_jsonc: bool = False


class Commands(NamedTuple):
    """Where an agent keeps its slash commands, and in what format."""

    folder: Place
    suffix: str = ".md"
    # This is the placeholder for what the user types after the command.
    arguments: str = "$ARGUMENTS"


class HookSettings(NamedTuple):
    """How hooks are registered in an agent's settings file."""

    file: Place
    # This builds one item of an event's list from amem's call and the matcher, which is "" except for tool events.
    item: Callable[[str, str], Payload]
    # This matcher selects the agent's shell, read and edit tools.
    tools: str
    # The file must have these keys and values at its top level.
    required: tuple[tuple[str, object], ...] = ()
    allows_comments: bool = False
    # The project's file has the events at its top level, and not under `hooks`.
    has_only_hooks_in_project: bool = False


def grouped_hook(call: str, matcher: str, timeout: int = HOOK_SECONDS, form: str = OR_EXIT) -> Payload:
    """Returns a hook's settings in the format that Claude Code, Codex and Gemini share."""
    return with_matcher(matcher, {"hooks": [{"type": "command", "command": form.format(call), "timeout": timeout}]})


def with_matcher(matcher: str, item: Payload) -> Payload:
    return {"matcher": matcher, **item} if matcher else item


class McpFormat(NamedTuple):
    """How an agent's JSON settings list MCP servers."""

    key: str = "mcpServers"
    # These settings start `amem mcp`.
    server: Mapping[str, object] = {"command": "amem", "args": ["mcp"]}
    # This is the `type` of a streamable HTTP server.
    http_type: str = "http"


class Client(NamedTuple):
    """Everything that amem needs to know about one coding agent."""

    name: str
    title: str
    rules: Rules
    skills: Place
    # Any of these paths shows that a project uses the agent, as its rule files do.
    signs: tuple[str, ...]
    # Any of these paths in the home folder shows that the agent is installed.
    home_signs: tuple[str, ...]
    hooks: Hooks | None = None
    hook_settings: HookSettings | None = None
    commands: Commands | None = None
    # MCP servers are registered in this JSON or TOML file.
    mcp: Place = Place()
    # The URL of a streamable HTTP server goes under this key.
    mcp_url_key: str = "url"
    # `install` prints this, to tell the user what they still have to approve.
    approval: str = ""
    # This command registers the MCP server for one person without changing the project's files, if the agent has one.
    personal_mcp_command: str = ""
    mcp_format: McpFormat = McpFormat()
    # An agent without `hook_settings` runs the hooks through a plugin, which goes here.
    plugin: Place | None = None
    # The agent adds these keys to its settings file by itself, so they are no reason to keep the file.
    automatic_keys: tuple[str, ...] = ()
