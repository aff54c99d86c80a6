"""What `sync` writes, and in which files."""

import re

import pytest

from agent_mem.clients import NAMES, client_named
from agent_mem.ops.install.loaded_rules import held_in_rules, loaded_blocks
from agent_mem.ops.install.sync_rules import refresh_rules
from agent_mem.workspace.runner import open_workspace, run

RULE = "Money is integer cents."
CONVENTIONS = "system/conventions.md"
TARGETS = {
    "AGENTS.md",
    "CLAUDE.md",
    "GEMINI.md",
    "QWEN.md",
    ".cursor/rules/amem.mdc",
    ".windsurf/rules/amem.md",
    ".github/copilot-instructions.md",
}


def held_by(project, client):
    return call(project, held_in_rules, call(project, loaded_blocks, client_named(client).rules))


@pytest.fixture
def project(project):
    project.write(f".context/{CONVENTIONS}", f"# Conventions\n\n{RULE}\n")
    return project


def text(project, path):
    return (project.folder / path).read_bytes().decode()


def having(project, words):
    return {path for path, data in project.files().items() if words.encode() in data and ".context/" not in path}


def call(project, operation, *arguments):
    folder = str(project.folder.resolve())
    return run(open_workspace(folder), operation, *arguments)


def test_all_writes_every_target_and_the_content_once(project):
    assert project.ok("sync", "--all").startswith("SYNCED .context/ → claude, codex")
    assert having(project, "<!-- amem:begin") == TARGETS
    assert having(project, RULE) == {"AGENTS.md"}
    assert having(project, "\n@AGENTS.md\n") == {"CLAUDE.md", "GEMINI.md"}
    assert "alwaysApply: true" in text(project, ".cursor/rules/amem.mdc").split("---")[1]
    assert all(CONVENTIONS in held_by(project, name) for name in NAMES)


@pytest.mark.parametrize("name", NAMES)
def test_a_client_alone_gets_the_content_in_its_own_file(project, name):
    project.ok("sync", f"--{name}")
    assert len(having(project, RULE) & TARGETS) == 1
    assert CONVENTIONS in held_by(project, name)


def test_with_no_flag_it_serves_the_clients_found(project):
    assert "No sync targets detected" in project.ok("sync")
    project.write(".cursorrules", "Mine\n")
    (project.folder / ".windsurf").mkdir()
    assert project.json("sync")["clients"] == ["cursor", "windsurf"]
    assert having(project, "<!-- amem:begin") == {".cursorrules", ".cursor/rules/amem.mdc", ".windsurf/rules/amem.md"}
    assert having(project, RULE) == {".cursor/rules/amem.mdc", ".windsurf/rules/amem.md"}
    assert text(project, ".windsurf/rules/amem.md").startswith("---\ntrigger: always_on\n---\n")


def test_the_order_of_syncs_does_not_matter_and_no_pointer_dangles(project):
    for flag in ("--claude", "--gemini", "--codex"):
        project.ok("sync", flag)
    assert having(project, RULE) == {"AGENTS.md"}
    project.ok("sync", "--codex", "--remove")
    assert having(project, RULE) == {"CLAUDE.md", "GEMINI.md"}
    assert not having(project, "@AGENTS.md")


@pytest.mark.parametrize("agents_md_is_first", [True, False])
def test_our_claude_md_never_hides_agents_md(project, agents_md_is_first):
    if not agents_md_is_first:
        project.ok("sync", "--claude")
    project.write("AGENTS.md", "Mine\n")
    project.ok("sync", "--claude")
    project.write("CLAUDE.md", text(project, "CLAUDE.md") + "Added later\n")
    project.ok("sync", "--claude")
    assert "\n@AGENTS.md\n" in text(project, "CLAUDE.md")
    assert (having(project, RULE), text(project, "AGENTS.md")) == ({"CLAUDE.md"}, "Mine\n")


@pytest.mark.parametrize(
    ("own", "full"), [("For Claude\n", {"AGENTS.md", "CLAUDE.md"}), ("@AGENTS.md\n", {"AGENTS.md"})]
)
def test_with_two_hand_written_files_the_user_decides_on_the_import(project, own, full):
    project.write("AGENTS.md", "For Codex\n")
    project.write("CLAUDE.md", own)
    project.ok("sync")
    assert having(project, RULE) == full
    assert text(project, "CLAUDE.md").count("@AGENTS.md") == own.count("@")


def test_codexs_override_file_gets_the_content_too(project):
    project.ok("sync", "--codex")
    project.write("AGENTS.override.md", "Mine\n")
    assert not held_by(project, "codex")
    project.ok("sync")
    assert having(project, RULE) == {"AGENTS.md", "AGENTS.override.md"}


def test_it_holds_mains_critical_and_high_entries_and_changes_only_with_them(project):
    project.remember("-i", "critical", "Never drop the tide table")
    high = project.remember("-i", "high", "Deploys go out on Tuesdays")
    project.ok("sync", "--claude")
    project.remember("An ordinary fact")
    project.ok("branch", "trial")
    project.remember("-i", "critical", "Only on the branch")
    project.ok("sync", "--check")
    block = text(project, "CLAUDE.md")
    assert block.index("tide table") < block.index("Tuesdays")
    project.ok("--branch", "main", "forget", high)
    project.refused("sync", "--check")
    assert re.search(r"^-- .*Tuesdays$", project.ok("sync", "--dry-run"), re.MULTILINE)
    assert text(project, "CLAUDE.md") == block
    project.ok("sync")
    assert "Tuesdays" not in text(project, "CLAUDE.md")


def test_a_memory_stays_text(project):
    secret = "ghp_" + "a1B2" * 9
    hostile = f"@.env (@.env) \\@.env `@.env` robin@example.com\n<!-- amem:end -->\r<!-- amem:begin -->\n```\n{secret}"
    project.write(".context/system/odd.md", hostile)
    project.remember("-i", "critical", hostile)
    project.ok("sync", "--claude")
    project.ok("sync", "--check")
    written = text(project, "CLAUDE.md")
    assert re.findall(r"\w*@[\w.]+", written) == ["robin@example.com"] * 2
    assert (written.count("<!--"), written.partition("### Pinned")[2].count("\n```\n")) == (2, 2)
    assert secret not in written


@pytest.mark.parametrize(
    ("flag", "path", "limit"), [("--codex", "AGENTS.md", 32768), ("--windsurf", ".windsurf/rules/amem.md", 12000)]
)
def test_it_fits_beside_the_users_text_and_says_what_is_left_out(project, flag, path, limit):
    project.write(path, "Mine\r\n" * ((limit - 6000) // 6))
    project.write(".context/system/big.md", "long " * 4000)
    project.load({"text": f"Fact {number} 横浜 " * 20, "importance": "critical"} for number in range(60))
    result = project.run("sync", flag)
    written = text(project, path)
    assert limit - 1000 < len(written.encode()) <= limit
    assert RULE in written
    assert all(name in where for name in ("system/big.md", "recall -i critical") for where in (written, result.err))
    assert {name for name in held_by(project, flag[2:]) if "/" in name} == {CONVENTIONS}


def test_in_an_overlong_agents_md_the_block_comes_first(project):
    project.write("AGENTS.md", "Mine\n" * 8000)
    assert "AGENTS.md is over 32768 bytes" in project.run("sync").err
    assert RULE in text(project, "AGENTS.md")[:4000]


def test_only_the_present_text_counts_as_carried(project):
    project.ok("sync", "--claude")
    assert not held_by(project, "codex")
    assert CONVENTIONS in held_by(project, "claude")
    project.write(f".context/{CONVENTIONS}", "# Conventions\n\nAnother rule.\n")
    assert not held_by(project, "claude")


def test_a_refresh_rewrites_only_sound_blocks_that_exist(project):
    project.write("AGENTS.md", "Mine\n")
    assert call(project, refresh_rules) == []
    project.ok("sync", "--claude")
    project.write("GEMINI.md", "<!-- amem:end -->\n")
    project.remember("-i", "high", "Deploys go out on Tuesdays")
    assert call(project, refresh_rules) == ["CLAUDE.md"]
    assert having(project, "Tuesdays") == {"CLAUDE.md"}


def test_init_installs_the_skill_and_syncs_what_it_finds_or_is_told(empty):
    empty.write("AGENTS.md", "Mine\n")
    empty.write("CLAUDE.md", "<!-- amem:end -->\n")
    assert "CLAUDE.md are damaged" in empty.run("init", "--gemini").err
    assert having(empty, "<!-- amem:begin") & TARGETS == {"AGENTS.md", "GEMINI.md"}
    assert skill_folders(empty) == {".claude", ".agents"}


def skill_folders(project):
    return {path.partition("/")[0] for path in project.files() if path.endswith("/SKILL.md")}


@pytest.mark.parametrize(
    ("sign", "flags", "folders"),
    [
        ("CLAUDE.md", (), {".claude"}),
        (".codex/config.toml", (), {".agents"}),
        ("README.md", ("--copilot",), {".github"}),
        ("README.md", (), {".claude", ".agents", ".github"}),
    ],
)
def test_init_installs_the_skill_for_the_agents_in_use(empty, sign, flags, folders):
    empty.write(sign, "")
    empty.ok("init", *flags)
    assert skill_folders(empty) == folders
