"""Which of an agent's edits and commands are worth a line in its session's summary, and that summary."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from agent_mem.ops.session.shell_words import simple_commands

EDIT = "edit"
_FILES_NAMED, _COMMANDS_NAMED = 8, 3


def _table(text: str) -> dict[str, str]:
    rows = (row.partition(":") for row in text.split(";"))
    return {key: name.strip() for name, _, keys in rows for key in keys.split()}


_LANGUAGES = _table(
    """Python: py pyi ipynb; TypeScript: ts tsx mts cts; JavaScript: js jsx mjs cjs; Rust: rs; Go: go; Java: java;
    Kotlin: kt kts; Swift: swift; Ruby: rb; PHP: php; C: c h; C++: cc cpp cxx hpp; C#: cs; Scala: scala; Dart: dart;
    Elixir: ex exs; Haskell: hs; Lua: lua; Zig: zig; Shell: sh bash zsh; SQL: sql; Vue: vue; Svelte: svelte;
    Astro: astro; CSS: css scss; HTML: html; Terraform: tf; Protobuf: proto; Docker: dockerfile; Make: makefile"""
)
_TOOLS = _table(
    """Python: pip pip3 uv poetry pdm conda hatch pytest unittest tox nox; Django: manage.py; Rust: cargo; Go: go;
    Node.js: npm pnpm yarn bun; Deno: deno; TypeScript: tsc; Jest: jest; Vitest: vitest; Mocha: mocha; Vite: vite;
    Playwright: playwright; Next.js: next; Angular: ng; webpack: webpack; Java: mvn mvnw gradle gradlew javac;
    Ruby: bundle gem rake rspec; Rails: rails; PHP: composer phpunit; .NET: dotnet; Swift: swift xcodebuild;
    Elixir: mix; Flutter: flutter; Docker: docker; C/C++: cmake ctest gcc g++ clang ninja; Make: make; Bazel: bazel;
    system: apt apt-get brew dnf"""
)
_ACTIVITIES = _table(
    """test: test tests check pytest unittest tox nox jest vitest mocha rspec phpunit ctest verify;
    build: build compile package assemble tsc webpack javac gcc g++ clang ninja xcodebuild cmake;
    install: install add i ci sync get require restore"""
)
_LAUNCHERS = ("sudo", "time", "env", "npx", "bunx", "uvx", "python", "python3", "py", "timeout")


class Activity(NamedTuple):
    # edit, test, build or install
    activity: str
    # A path or a command.
    subject: str
    # Its language or framework.
    stack: str
    failed: bool | None = None


def edit_of(path: str) -> Activity | None:
    language = _LANGUAGES.get(path.rpartition("/")[2].rpartition(".")[2].lower())
    return Activity(EDIT, path, language) if language else None


def commands_in(script: str, failed: bool | None) -> list[Activity]:
    found = [activity for words in simple_commands(script) if (activity := _command(words))]
    # When a script of several fails, nothing says which of them did.
    return [one._replace(failed=None if failed and len(found) > 1 else failed) for one in found]


def _command(words: list[str]) -> Activity | None:
    names = [word.rpartition("/")[2].partition(":")[0] for word in words]
    is_prefix = (
        name in _LAUNCHERS or "=" in word or word[0] == "-" or word.isdecimal()
        for word, name in zip(words, names, strict=True)
    )
    start = next((at for at, skipped in enumerate(is_prefix) if not skipped), len(words))
    if start == len(words) or names[start] not in _TOOLS:
        return None
    head = [name for name in names[start:] if name[:1] != "-"][:3]
    activity = next((_ACTIVITIES[name] for name in head if name in _ACTIVITIES), "build" if head[0] == "make" else "")
    # Variables set in front of a command are where secrets tend to be.
    shown = [word for at, word in enumerate(words) if at >= start or "=" not in word]
    return Activity(activity, " ".join(shown), _TOOLS[names[start]]) if activity else None


def summary_of(events: Sequence[Activity]) -> str:
    """Of one session, oldest event first."""
    sentences = []
    if edits := Counter(event.subject for event in events if event.activity == EDIT):
        more = f" and {len(edits) - _FILES_NAMED} more" * (len(edits) > _FILES_NAMED)
        sentences.append(f"Edited {', '.join(path for path, _ in edits.most_common(_FILES_NAMED))}{more}.")
    for activity, verb in (("install", "Installed with"), ("build", "Built with"), ("test", "Tested with")):
        runs = {event.subject: event.failed for event in events if event.activity == activity}
        named = [f"`{command}`" + " (last run failed)" * bool(failed) for command, failed in runs.items()]
        sentences += [f"{verb} {', '.join(named[-_COMMANDS_NAMED:])}."] * bool(named)
    stacks = [stack for stack, _ in Counter(event.stack for event in events).most_common(4)]
    return " ".join((*sentences, f"Stack: {', '.join(stacks)}."))
