"""An entry's scope says where it applies, and its expiry until when."""

import pytest

from agent_mem.model.path_scopes import covers, reaches_into
from tests.harness import Project
from tests.hooks.agents import Agent, failures

VITEST, PYTEST = "Run the checkout suite with vitest", "Run the checkout suite with pytest"


@pytest.fixture
def monorepo(project):
    for path in ("web/src/cart.ts", "api/cart.py", "docs/guide.md"):
        project.write(path, "cart = 1\n")
    project.web = project.remember(VITEST, "--scope", "web")
    project.api = project.remember(PYTEST, "--scope", "./api/")
    yield project
    assert failures(project) == ""


def ids(project, *arguments):
    return {entry["id"] for entry in project.json(*arguments)["results"]}


@pytest.mark.parametrize(
    ("scope", "path", "is_covered", "may_reach"),
    [
        ("web", "web/src/a.ts", True, True),
        ("web", "website/a.ts", False, False),
        ("web/src", "web", False, True),
        ("web/src", ".", False, True),
        ("*.sql", "db/up/1.sql", True, True),
        ("web/*.ts", "web/src/a.ts", False, False),
        ("web/**/*.ts", "web/a.ts", True, True),
        ("web/**/*.ts", "api", False, False),
        ("packages/*/src", "packages/ui/src/a.ts", True, True),
        ("packages/*/src", "packages/ui", False, True),
        ("app/[id]/*.tsx", "app/[id]/page.tsx", True, True),
        ("app/[id]*", "app/i", False, False),
        ("**/a/" * 30 + "b", "a/" * 60 + "c", False, True),
    ],
)
def test_matching(scope, path, is_covered, may_reach):
    assert (covers(scope, path), reaches_into(scope, path)) == (is_covered, may_reach)


@pytest.mark.parametrize(
    ("folder", "given", "scopes"),
    [
        (".", "web\\src\\", ["web/src"]),
        (".", "web/**", ["web"]),
        (".", "web, api", ["api", "web"]),
        (".", '["web", "api"]', ["api", "web"]),
        (".", "*.{ts,tsx}", ["*.ts", "*.tsx"]),
        (".", ".", None),
        ("web", ".", ["web"]),
        ("web", "src", ["web/src"]),
        ("web", "api", ["api"]),
        ("web", "*.ts", ["web/**/*.ts"]),
    ],
)
def test_a_scope_is_kept_relative_to_the_projects_root(monorepo, folder, given, scopes):
    saved = Project(monorepo.folder / folder).json("remember", "Prices are in cents", "--scope", given)
    assert saved.get("scope") == scopes


def test_a_bad_scope_or_date_is_refused_and_a_missing_path_is_pointed_out(monorepo):
    for scope in ("../other", "/etc", "*/../../x", "!web", ".git", "a\nb"):
        assert "cope" in (error := monorepo.refused("remember", "A new fact", "--scope", scope)) or "path" in error
    assert "not a date" in monorepo.refused("remember", "A new fact", "--expires", "soon")
    assert "has no wbe" in monorepo.run("remember", "A new fact", "--scope", "wbe").err


def test_the_scope_is_named_wherever_the_entry_is_printed(monorepo):
    monorepo.ok("update", monorepo.web, "-i", "high")
    monorepo.ok("sync", "--codex")
    outputs = [monorepo.ok(*command) for command in (["snapshot"], ["search", "vitest"], ["recall"], ["reflect"])]
    outputs += [monorepo.files()["AGENTS.md"].decode(), Agent(monorepo).ask("how do I run the checkout suite?")]
    for output in outputs:
        lines = [line for line in output.split("\n") if VITEST in line]
        assert lines
        assert all("only in web" in line for line in lines)
    assert "only in web" in monorepo.ok("show", monorepo.web)


def test_a_snapshot_in_one_package_leaves_out_the_others_entries(monorepo):
    monorepo.remember("Build with vite only", "--scope", "web", "--file", "system/build.md")
    in_api = Project(monorepo.folder / "api").ok("snapshot")
    assert PYTEST in in_api
    assert "vite" not in in_api
    assert "Build with vite only (only in web)" in Project(monorepo.folder / "web/src").ok("snapshot")


def test_hooks_send_an_entry_when_the_work_is_in_its_scope(monorepo):
    def sent(text):
        return [entry for entry in (VITEST, PYTEST) if entry in text]

    def agent(session, folder="."):
        return Agent(monorepo, session=session, cwd=str(monorepo.folder / folder))

    assert sent(agent("read").read("web/src/cart.ts", 1, 1)) == [VITEST]
    assert sent(agent("elsewhere").edit("docs/guide.md")) == []
    assert sent(agent("command").shell("cd api && make check")) == [PYTEST]
    assert sent(agent("in api", "api").ask("how do I run the checkout suite?")) == [PYTEST]
    assert sent(agent("named").ask("run the checkout suite for `web/src/cart.ts`")) == [VITEST]
    monorepo.remember("Run tests with make", "--scope", "docs")
    assert "with make" in agent("common words").ask("How do I run the tests for docs?")
    assert sent(agent("root").ask("how do I run the checkout suite?")) == [VITEST, PYTEST]


def test_path_finds_scoped_entries_and_those_tied_to_a_parent_folder(monorepo):
    on_folder = monorepo.remember("Components are lazy", "--ref", "web/src")
    by_glob = monorepo.remember("No default exports", "--scope", "*.ts")
    assert ids(monorepo, "recall", "--path", "web/src/cart.ts") == {monorepo.web, on_folder, by_glob}
    assert ids(monorepo, "search", "checkout", "--path", "api/cart.py") == {monorepo.api}


def test_rules_for_different_packages_are_neither_duplicates_nor_contradictions(monorepo):
    saved = monorepo.json("remember", VITEST, "--scope", "docs")
    assert (saved["duplicate"], saved["similar"]) == (False, [])
    gathered = monorepo.json("reflect")
    assert gathered["contradictions"]["total"] == gathered["duplicates"]["total"] == 0


def test_a_correction_keeps_the_scope_and_update_can_remove_it(monorepo):
    new = monorepo.json("remember", "Run the checkout suite with jest", "--supersedes", monorepo.web)
    assert new["scope"] == ["web"]
    assert "scope" not in monorepo.json("update", new["id"], "--scope", "")
    monorepo.ok("undo")
    assert monorepo.json("show", new["id"])["scope"] == ["web"]


def test_scope_and_expiry_survive_export_and_import(monorepo, tmp_path):
    lesson = monorepo.memory.lesson("It hangs -> close the pool", scope="api", expires="2999-01-01")
    other = Project(tmp_path / "other")
    other.ok("init")
    other.load(monorepo.entries())
    shown = other.json("show", lesson.id)
    assert (shown["scope"], shown["valid_until"]) == (["api"], "2999-01-01T23:59:59.999Z")


def test_an_expired_entry_is_found_only_by_search_all(project):
    entry = project.remember("Deploys are frozen", "--expires", "2020-01-01", "-i", "critical")
    project.remember("Deploys need two approvals", "--expires", "2020-01-01", "--file", "system/deploy.md")
    assert "Deploys" not in project.ok("snapshot")
    assert ids(project, "search", "frozen") == ids(project, "recall") == set()
    assert "expired" in project.ok("search", "frozen", "--all")
    project.ok("update", entry, "--expires", "never")
    assert "Deploys are frozen" in project.ok("snapshot")


def test_an_expired_fact_can_be_saved_again(project):
    first = project.remember("Deploys are frozen", "--expires", "2020-01-01")
    assert project.remember("Deploys are frozen", "--expires", "2999-01-01") != first


@pytest.mark.parametrize(
    ("client", "path", "header", "main_file"),
    [
        ("claude", ".claude/rules/amem-in-web.md", 'paths: ["web/**"]', "CLAUDE.md"),
        ("cursor", ".cursor/rules/amem-in-web.mdc", "globs: web/**", ".cursor/rules/amem.mdc"),
        ("windsurf", ".windsurf/rules/amem-in-web.md", "trigger: glob\nglobs: web/**", ".windsurf/rules/amem.md"),
        (
            "copilot",
            ".github/instructions/amem-in-web.instructions.md",
            'applyTo: "web/**"',
            ".github/copilot-instructions.md",
        ),
    ],
)
def test_a_clients_own_path_rules_are_written_and_taken_back(monorepo, client, path, header, main_file):
    monorepo.write(".windsurf/keep", "")
    monorepo.ok("update", monorepo.web, "-i", "high")
    monorepo.remember("The page is static", "--scope", "web/[id]", "-i", "high")
    before = monorepo.files()
    monorepo.ok("sync", f"--{client}")
    files = {name: content.decode() for name, content in monorepo.files().items()}
    assert files[path].startswith(f"---\n{header}\n")
    assert f"only in web] {VITEST}" in files[path]
    assert VITEST not in files[main_file]
    assert "only in web/[id]] The page is static" in files[main_file]
    monorepo.ok("sync", f"--{client}", "--remove")
    assert monorepo.files() == before
    monorepo.ok("sync", f"--{client}")
    monorepo.ok("forget", monorepo.web)
    monorepo.ok("sync", f"--{client}")
    assert path not in monorepo.files()
