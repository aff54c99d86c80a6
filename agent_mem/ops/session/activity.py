"""Picks out an agent's notable edits and commands, and summarises them for its session."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from agent_mem.ops.session.shell_words import simple_commands

EDIT = "edit"
_MAX_FILES, _MAX_COMMANDS = 8, 3


def _parse_table(text: str) -> dict[str, str]:
    """Parses "Name: key key; Name: key" into a mapping from each key to its name."""
    rows = (row.partition(":") for row in text.split(";"))
    return {key: name.strip() for name, _, keys in rows for key in keys.split()}


_SOURCE_FILES = frozenset(
    """py pyi ipynb ts tsx mts cts js jsx mjs cjs rs go java kt kts swift rb php c h cc cpp cxx hpp cs scala dart ex exs
    hs lua zig sh bash zsh sql vue svelte astro css scss html tf proto dockerfile makefile""".split()  # noqa: SIM905
)
_TOOLS = frozenset(
    """pip pip3 uv poetry pdm conda hatch pytest unittest tox nox manage.py cargo go npm pnpm yarn bun deno tsc jest
    vitest mocha vite playwright next ng webpack mvn mvnw gradle gradlew javac bundle gem rake rspec rails composer
    phpunit dotnet swift xcodebuild mix flutter docker cmake ctest gcc g++ clang ninja make bazel apt apt-get brew
    dnf""".split()  # noqa: SIM905
)
_ACTIVITIES = _parse_table(
    """test: test tests check pytest unittest tox nox jest vitest mocha rspec phpunit ctest verify;
    build: build compile package assemble tsc webpack javac gcc g++ clang ninja xcodebuild cmake;
    install: install add i ci sync get require restore"""
)
_LAUNCHERS = ("sudo", "time", "env", "npx", "bunx", "uvx", "python", "py", "timeout")


class Activity(NamedTuple):
    # This is "edit", "test", "build" or "install".
    activity: str
    # The path that was edited, or the command that was run.
    subject: str
    # This is None if the outcome is unknown.
    failed: bool | None = None


def edit_of(path: str) -> Activity | None:
    """Returns the activity for an edit of this file, or None if it is not in a known language."""
    extension = path.rpartition("/")[2].rpartition(".")[2]
    return Activity(EDIT, path) if extension.lower() in _SOURCE_FILES else None


def commands_in(script: str, failed: bool | None) -> list[Activity]:
    """Returns an activity for each command in the shell script that tests, builds or installs."""
    found = [activity for words in simple_commands(script) if (activity := classify_command(words))]
    if failed and len(found) > 1:
        # There is no way to know which of the commands failed.
        failed = None
    return [activity._replace(failed=failed) for activity in found]


def _start_of_program(words: list[str]) -> int:
    """Returns where the program's name is. Launchers such as `sudo`, their options and assignments may come first."""
    is_prefix = (
        word.rpartition("/")[2].rstrip(".0123456789") in (*_LAUNCHERS, "") or "=" in word or word[0] == "-"
        for word in words
    )
    return next((at for at, skipped in enumerate(is_prefix) if not skipped), len(words))


def without_launchers(words: list[str]) -> list[str]:
    """Returns the command from the program's name on, also where a package manager runs it."""
    words = words[_start_of_program(words) :]
    is_wrapped = " ".join(words[:2]) in ("uv run", "poetry run", "pdm run", "pipenv run", "bundle exec", "pnpm exec")
    return without_launchers(words[2:]) if is_wrapped else words


def classify_command(words: list[str]) -> Activity | None:
    """Returns the activity for one command, or None unless a known tool tests, builds or installs."""
    names = [word.rpartition("/")[2].partition(":")[0] for word in words]
    start = _start_of_program(words)
    if start == len(words) or names[start] not in _TOOLS:
        return None
    first_words = [name for name in names[start:] if name[:1] != "-"][:3]
    fallback = "build" if first_words[0] == "make" else ""
    activity = next((_ACTIVITIES[name] for name in first_words if name in _ACTIVITIES), fallback)
    # Variable assignments in front of the command are left out, because they often hold secrets.
    shown = [word for at, word in enumerate(words) if at >= start or "=" not in word]
    return Activity(activity, " ".join(shown)) if activity else None


def summary_of(events: Sequence[Activity]) -> str:
    """Returns a few sentences that summarise one session's activities, which are given oldest first."""
    sentences = []
    if edits := Counter(event.subject for event in events if event.activity == EDIT):
        more = f" and {len(edits) - _MAX_FILES} more" if len(edits) > _MAX_FILES else ""
        sentences.append(f"Edited {', '.join(path for path, _ in edits.most_common(_MAX_FILES))}{more}.")
    for activity, verb in (("install", "Installed with"), ("build", "Built with"), ("test", "Tested with")):
        runs = {event.subject: event.failed for event in events if event.activity == activity}
        named = [f"`{command}` (last run failed)" if failed else f"`{command}`" for command, failed in runs.items()]
        if named:
            sentences.append(f"{verb} {', '.join(named[-_MAX_COMMANDS:])}.")
    return " ".join(sentences)
