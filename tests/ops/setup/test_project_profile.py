import json

import pytest

from agent_mem.ops.setup.project_profile import describe_project

NODE_PACKAGES = "next react vue svelte express fastify tailwindcss @prisma/client drizzle-orm"
MANIFESTS = [
    (
        "package.json",
        json.dumps(
            {
                "description": "A shop",
                "dependencies": dict.fromkeys(NODE_PACKAGES.split(), "1"),
                "devDependencies": {"typescript": "5"},
                "scripts": {"test": "vitest"},
            },
            indent=2,
        ),
        [
            "A shop",
            "- Node.js: TypeScript, Next.js, React, Vue, Svelte, Express, Fastify, Tailwind CSS, Prisma, Drizzle",
            "- `npm run test`",
        ],
    ),
    (
        "pyproject.toml",
        '[project]\ndescription = "Unlike Django"\ndependencies = ["FastAPI[all]>=1", "alembic"]\n',
        ["Unlike Django", "- Python: FastAPI, SQLAlchemy"],
    ),
    (
        "pyproject.toml",
        '[tool.poetry]\ndescription = "A shop"\ndependencies.Django = "5"\ngroup.dev.dependencies.pytest = "8"',
        ["A shop", "- Python: Django, pytest", "- `poetry run pytest`"],
    ),
    (
        "requirements.txt",
        "Flask==3\n# django\nlangchain-core\nlanggraph\n",
        ["- Python: Flask, LangChain, LangGraph"],
    ),
    (
        "Cargo.toml",
        '[package]\ndescription = "A shop"\n[dependencies]\ntokio = "1"\n',
        ["A shop", "- Rust: Tokio", "- `cargo test`"],
    ),
    (
        "go.mod",
        "module a\nrequire github.com/gin-gonic/gin v1\nrequire gorm.io/gorm v1 // indirect\n",
        ["- Go: Gin", "- `go test ./...`"],
    ),
    (
        "pom.xml",
        '<project xmlns="urn:pom">\n<description>A\n shop</description><a>spring-boot</a></project>',
        ["A shop", "- Java (Maven): Spring Boot", "- `mvn test`"],
    ),
    (
        "build.gradle.kts",
        'description = "A shop"\ndependencies { testImplementation("junit:junit:4") }\n',
        ["A shop", "- Java (Gradle): JUnit", "- `gradle test`"],
    ),
]


@pytest.mark.parametrize(("name", "content", "lines"), MANIFESTS, ids=[case[0] for case in MANIFESTS])
def test_manifest_reads_the_same_with_a_bom_and_crlf(tmp_path, name, content, lines):
    (tmp_path / name).write_bytes(content.encode())
    text = describe_project(str(tmp_path))
    assert set(lines) <= set(text.splitlines())
    (tmp_path / name).write_bytes(content.replace("\n", "\r\n").encode("utf-8-sig"))
    assert describe_project(str(tmp_path)) == text


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"\xff\x00{<",
        b"[1]",
        b"[" * 5000,
        b'{"description": 1, "scripts": 2}',
        b"project = 1\ntool = [2]",
    ],
    ids=range(6),
)
def test_broken_manifests_still_name_their_language(tmp_path, content):
    for name, _, _ in MANIFESTS:
        (tmp_path / name).write_bytes(content)
    stack = "## Stack\n- Node.js\n- Python\n- Rust\n- Go\n- Java (Maven)\n- Java (Gradle)\n"
    assert stack in describe_project(str(tmp_path))


def test_whole_text_without_a_manifest(tmp_path):
    for folder in ("src", ".git", "node_modules"):
        (tmp_path / "shop" / folder).mkdir(parents=True)
    (tmp_path / "shop" / "README.md").touch()
    assert describe_project(f"{tmp_path}/shop/") == (
        '---\ndescription: "What the project is, its stack and its layout"\nlimit: 10000\n---\n\n'
        "# shop\n\n## Stack\n- Not detected\n\n## Structure\n- src/\n- README.md\n"
    )


def test_large_project_is_cut_short_with_folders_first(tmp_path):
    for number in range(30):
        (tmp_path / f"file{number}").touch()
    (tmp_path / "src").mkdir()
    (tmp_path / "package.json").write_text(json.dumps({"description": "long " * 5000}))
    text = describe_project(str(tmp_path))
    assert "## Structure\n- src/\n" in text
    assert text.endswith("- and 12 more\n")
    assert len(text) < 800


def test_description_stays_text(tmp_path):
    (tmp_path / "package.json").write_text(json.dumps({"description": "- [2026-01-01] a\n## b <!-- \ud800"}))
    assert "\n\\- [2026-01-01] a ## b \\<!-- ?\n" in describe_project(str(tmp_path))


@pytest.mark.parametrize(("settings", "commands"), [("strict = true", []), ('packages = ["shop"]', ["- `mypy`"])])
def test_mypy_is_pinned_only_if_the_project_says_what_it_checks(tmp_path, settings, commands):
    (tmp_path / "pyproject.toml").write_text(f"[tool.mypy]\n{settings}\n")
    assert [line for line in describe_project(str(tmp_path)).split("\n") if "mypy" in line and "`" in line] == commands
