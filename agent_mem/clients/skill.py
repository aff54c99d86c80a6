"""The skill, the slash commands and the plugin that ship with amem."""

import os

_PACKAGE = os.path.dirname(os.path.dirname(__file__))


def skill_files() -> dict[str, bytes]:
    """Returns the skill's files by their path inside its folder, such as `references/coexistence.md`."""
    return _pages("agent-mem")


def command_files() -> dict[str, bytes]:
    """Returns the slash commands' files by name, such as `recall.md`."""
    return _pages("commands")


def plugin_source(client: str) -> str:
    """Returns the JavaScript plugin that runs amem's hooks in this client."""
    return _pages(client, "*.js")["amem.js"].decode()


def _pages(name: str, pattern: str = "*.md") -> dict[str, bytes]:
    from pathlib import Path

    # A wheel has the assets inside the package, and a checkout has them beside it.
    packaged = Path(_PACKAGE, "skill_assets")
    folder = (packaged if packaged.is_dir() else Path(_PACKAGE).with_name("skill_assets")) / name
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in sorted(folder.rglob(pattern))}
