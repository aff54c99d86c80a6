"""Generates the first `system/project.md` from a project's manifests. It is short, because every session reads it."""

import json
import os
import re
import tomllib
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from agent_mem.model.text.truncate import shortened
from agent_mem.store.project.files import ProjectFiles

_MAX_NAMES = 20
_MAX_DESCRIPTION_LENGTH = 300
_GENERATED_FOLDERS = frozenset({"node_modules", "__pycache__", "venv", "dist", "build", "target"})
_SCRIPTS = ("build", "test", "lint", "typecheck", "dev", "start")

# These tables map the name of a dependency to its framework's usual name.
_NODE_FRAMEWORKS = {
    "typescript": "TypeScript", "next": "Next.js", "react": "React", "vue": "Vue", "nuxt": "Nuxt",
    "svelte": "Svelte", "@sveltejs/kit": "Svelte", "@angular/core": "Angular", "astro": "Astro",
    "express": "Express", "fastify": "Fastify", "@nestjs/core": "NestJS", "tailwindcss": "Tailwind CSS",
    "prisma": "Prisma", "@prisma/client": "Prisma", "drizzle-orm": "Drizzle", "vite": "Vite",
    "vitest": "Vitest", "jest": "Jest",
}  # fmt: skip
_PYTHON_FRAMEWORKS = {
    "fastapi": "FastAPI", "django": "Django", "djangorestframework": "Django", "flask": "Flask",
    "langchain": "LangChain", "langgraph": "LangGraph", "sqlalchemy": "SQLAlchemy", "alembic": "SQLAlchemy",
    "pydantic": "Pydantic", "celery": "Celery", "torch": "PyTorch", "pandas": "pandas", "pytest": "pytest",
}  # fmt: skip
_RUST_FRAMEWORKS = {
    "tokio": "Tokio", "axum": "Axum", "actix-web": "Actix Web", "rocket": "Rocket", "serde": "Serde",
    "diesel": "Diesel", "sqlx": "SQLx", "tauri": "Tauri", "bevy": "Bevy",
}  # fmt: skip
_GO_FRAMEWORKS = {
    "gin-gonic/gin": "Gin", "labstack/echo": "Echo", "gofiber/fiber": "Fiber", "go-chi/chi": "chi",
    "gorm.io/gorm": "GORM", "spf13/cobra": "Cobra", "google.golang.org/grpc": "gRPC",
}  # fmt: skip
_JAVA_FRAMEWORKS = {
    "kotlin": "Kotlin", "org.springframework.boot": "Spring Boot", "spring-boot": "Spring Boot",
    "quarkus": "Quarkus", "micronaut": "Micronaut", "hibernate": "Hibernate", "junit": "JUnit",
}  # fmt: skip


class _Profile(NamedTuple):
    language: str
    frameworks: list[str]
    commands: list[str]
    description: object = None


def describe_project(folder: str) -> str:
    """Returns the text of `system/project.md` for the project in `folder`."""
    readers = (_node, _python, _rust, _go, _maven, _gradle)
    profiles = [profile for read in readers if (profile := read(folder))]
    descriptions = (_one_line(profile.description) for profile in profiles if isinstance(profile.description, str))
    description = shortened(next(filter(None, descriptions), ""), _MAX_DESCRIPTION_LENGTH)
    blocks = [
        '---\ndescription: "What the project is, its stack and its layout"\nlimit: 10000\n---',
        f"# {_one_line(os.path.basename(os.path.abspath(folder)))}",
        _escape_markdown(description),
        _section("Stack", [_stack_line(profile) for profile in profiles] or ["Not detected"]),
        _section("Commands", [f"`{command}`" for profile in profiles for command in profile.commands]),
        _section("Structure", _structure(folder)),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _stack_line(profile: _Profile) -> str:
    frameworks = ", ".join(profile.frameworks)
    return f"{profile.language}: {frameworks}" if frameworks else profile.language


def _section(title: str, items: list[str]) -> str:
    return "\n- ".join([f"## {title}", *items]) if items else ""


def _one_line(text: str) -> str:
    # File names and JSON escapes can hold lone surrogates, which UTF-8 cannot store.
    return " ".join(text.encode("utf-8", "replace").decode().split())


def _escape_markdown(line: str) -> str:
    """Escapes a line so that it is not parsed as a heading, an entry, a code fence or a comment."""
    return re.sub(r"^(?=[#>`~=-]|\[\d)|(?=<!--)", r"\\", line)


def _structure(folder: str) -> list[str]:
    """Returns the first few names in the project's top folder, with folders before files."""
    names = [name for name in sorted(os.listdir(folder)) if name[0] != "." and name not in _GENERATED_FOLDERS]
    folders = [name + "/" for name in names if os.path.isdir(os.path.join(folder, name))]
    listing = folders + [name for name in names if name + "/" not in folders]
    shown = [_escape_markdown(_one_line(name)) for name in listing[:_MAX_NAMES]]
    if len(listing) > len(shown):
        shown.append(f"and {len(listing) - len(shown)} more")
    return shown


def _has_file(folder: str, *names: str) -> bool:
    return any(os.path.isfile(os.path.join(folder, name)) for name in names)


def _read(folder: str, name: str) -> str:
    return (ProjectFiles(folder).read(name) or b"").decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def _parsed(parse: Callable[[str], Any], folder: str, name: str) -> Any:
    """Returns the parsed content of a manifest, or None if it cannot be parsed."""
    try:
        return parse(_read(folder, name))
    except (ValueError, RecursionError):
        return None


def _value_at(data: object, *keys: str) -> object:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def _names(data: object) -> list[str]:
    """Returns the keys of a table or the strings in a list. Any other value has no names."""
    return [name for name in data if isinstance(name, str)] if isinstance(data, dict | list) else []


def _table_values(data: object) -> list[object]:
    return list(data.values()) if isinstance(data, dict) else []


def _frameworks(known: dict[str, str], used: Iterable[str]) -> list[str]:
    names = set(used)
    return list(dict.fromkeys(title for name, title in known.items() if name in names))


def _frameworks_in_text(known: dict[str, str], text: str) -> list[str]:
    return _frameworks(known, (name for name in known if name in text))


def _node(folder: str) -> _Profile | None:
    if not _has_file(folder, "package.json"):
        return None
    manifest = _parsed(json.loads, folder, "package.json")
    used = _names(_value_at(manifest, "dependencies")) + _names(_value_at(manifest, "devDependencies"))
    if _has_file(folder, "tsconfig.json"):
        used.append("typescript")
    locks = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
    runner = next((tool for lock, tool in locks.items() if _has_file(folder, lock)), "npm")
    scripts = _names(_value_at(manifest, "scripts"))
    commands = [f"{runner} run {script}" for script in _SCRIPTS if script in scripts]
    return _Profile("Node.js", _frameworks(_NODE_FRAMEWORKS, used), commands, _value_at(manifest, "description"))


def _python(folder: str) -> _Profile | None:
    if not _has_file(folder, "pyproject.toml", "requirements.txt", "setup.py"):
        return None
    manifest = _parsed(tomllib.loads, folder, "pyproject.toml")
    project, poetry = _value_at(manifest, "project"), _value_at(manifest, "tool", "poetry")
    lists = [
        _value_at(project, "dependencies"),
        *_table_values(_value_at(project, "optional-dependencies")),
        *_table_values(_value_at(manifest, "dependency-groups")),
        _value_at(poetry, "dependencies"),
        _value_at(poetry, "dev-dependencies"),
        *(_value_at(group, "dependencies") for group in _table_values(_value_at(poetry, "group"))),
        _read(folder, "requirements.txt").splitlines(),
    ]
    requirements = [line.partition("#")[0].lower() for group in lists for line in _names(group)]
    # Requirements are split into words, so that Flask-SQLAlchemy and langchain_core match their frameworks.
    used = re.findall(r"[a-z0-9]+", " ".join(requirements))
    if _has_file(folder, "uv.lock"):
        runner = "uv run "
    elif poetry:
        runner = "poetry run "
    else:
        runner = ""
    tools = {"pytest": "pytest", "ruff": "ruff check"}
    # Unless its settings say what to check, mypy needs arguments that only the project knows.
    if {"files", "packages", "modules"}.intersection(_names(_value_at(manifest, "tool", "mypy"))):
        tools["mypy"] = "mypy"
    configured = _names(_value_at(manifest, "tool"))
    # A linter that is only installed may be there for its formatter, so it needs settings of its own.
    declared = {
        *configured,
        *({"pytest"} & {*used}),
        *(["ruff"] if _has_file(folder, "ruff.toml", ".ruff.toml") else []),
    }
    commands = [runner + command for tool, command in tools.items() if tool in declared]
    description = _value_at(project, "description") or _value_at(poetry, "description")
    return _Profile("Python", _frameworks(_PYTHON_FRAMEWORKS, used), commands, description)


def _rust(folder: str) -> _Profile | None:
    if not _has_file(folder, "Cargo.toml"):
        return None
    manifest = _parsed(tomllib.loads, folder, "Cargo.toml")
    workspace = _value_at(manifest, "workspace")
    used = _names(_value_at(manifest, "dependencies")) + _names(_value_at(workspace, "dependencies"))
    description = _value_at(workspace, "package", "description") or _value_at(manifest, "package", "description")
    return _Profile("Rust", _frameworks(_RUST_FRAMEWORKS, used), ["cargo build", "cargo test"], description)


def _go(folder: str) -> _Profile | None:
    if not _has_file(folder, "go.mod"):
        return None
    direct = "\n".join(line for line in _read(folder, "go.mod").splitlines() if "// indirect" not in line)
    return _Profile("Go", _frameworks_in_text(_GO_FRAMEWORKS, direct), ["go build ./...", "go test ./..."])


def _maven(folder: str) -> _Profile | None:
    if not _has_file(folder, "pom.xml"):
        return None
    from xml.etree import ElementTree

    manifest = _read(folder, "pom.xml")
    try:
        description = ElementTree.fromstring(manifest).findtext("{*}description")
    except ElementTree.ParseError:
        description = None
    runner = "./mvnw" if _has_file(folder, "mvnw") else "mvn"
    commands = [f"{runner} package", f"{runner} test"]
    return _Profile("Java (Maven)", _frameworks_in_text(_JAVA_FRAMEWORKS, manifest), commands, description)


def _gradle(folder: str) -> _Profile | None:
    if not _has_file(folder, "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"):
        return None
    script = _read(folder, "build.gradle") + "\n" + _read(folder, "build.gradle.kts")
    described = re.search(r"""^description *= *(["'])(.*)\1""", script, re.MULTILINE)
    runner = "./gradlew" if _has_file(folder, "gradlew") else "gradle"
    commands = [f"{runner} build", f"{runner} test"]
    frameworks = _frameworks_in_text(_JAVA_FRAMEWORKS, script)
    return _Profile("Java (Gradle)", frameworks, commands, described[2] if described else None)
