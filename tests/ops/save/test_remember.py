import subprocess

import pytest

from tests.harness import AMEM, git

WORD = "sword" + "fish"


@pytest.mark.parametrize(
    ("flags", "category"),
    [
        ((), "note"),
        (("--decision",), "decision"),
        (("--mistake",), "mistake"),
        (("--pattern", "--kind", "pattern"), "pattern"),
    ],
)
def test_a_category_has_its_file(project, flags, category):
    out = project.ok("remember", "two", *flags, "words")
    assert out.startswith(f"REMEMBERED ({category}) → .context/memory/{category}s.md")
    assert '"two words"' in out
    assert "] two words <!-- id:" in project.ok("read", f"memory/{category}s.md")


def test_a_plain_note_gets_its_kind_from_its_wording(project):
    notes = {
        "decision": "We decided to use Postgres",
        "preference": "I prefer tabs over spaces",
        "learning": "Learned that the cache is per process",
        "task": "TODO: add retries",
        "question": "Why does the build hang?",
        "note": "Note: staging resets nightly",
        "progress": "Finished the login flow",
        "info": "The API listens on 8080",
    }
    for text in notes.values():
        project.remember(text)
    assert {entry["kind"]: entry["text"] for entry in project.entries()} == notes
    assert {entry["path"] for entry in project.entries()} == {"memory/notes.md"}


def test_options_are_kept(project):
    options = ("-t", "auth, #api", "-i", "c", "--title", "Login", "--kind", "outcome", "--file", "memory/api.md")
    entry = project.memory.show(project.remember("It works", *options))
    assert (entry.text, entry.tags, entry.importance) == ("It works", ["auth", "api"], "critical")
    assert (entry.title, entry.kind, entry.path) == ("Login", "outcome", "memory/api.md")


def test_awkward_text_comes_back_whole(project):
    texts = [
        "first\n\n- [2026-01-01 10:00] not an entry\n### [2026-01-01 10:00] nor this",
        "---\ndescription: x\n---",
        "ends in <!-- id:abcd1234 -->",
        "```\n<<<<<<< a\n=======\n>>>>>>> b\n```",
        "--force",
        "部署前重跑脚本",
        "x" * 65536,
    ]
    for text in texts:
        project.ok("remember", "-", stdin=text + "\n")
    assert project.texts() == sorted(texts)
    assert "conflict" not in project.ok("snapshot")


def test_a_json_object_keeps_its_fields(project):
    entry = project.json("show", project.remember('{"port": 8080, "hosts": ["a"]}'))
    assert entry["fields"] == {"port": 8080, "hosts": ["a"]}


def test_records_who_and_where(git_project, monkeypatch):
    git_project.git("config", "user.name", "Robin Reed")
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "session-1")
    entry = git_project.json("show", git_project.remember("a fact"))
    assert (entry["author"], entry["session"], entry["code_branch"]) == ("Robin Reed", "session-1", "main")
    assert entry["code_commit"][:7] == git_project.git("rev-parse", "HEAD")[:7]


def test_an_entry_outlives_its_worktree(git_project, tmp_path):
    git_project.git("worktree", "add", "-q", "-b", "feature", tmp_path / "linked")
    git_project.ok("-C", tmp_path / "linked", "remember", "a fact")
    git_project.git("worktree", "remove", tmp_path / "linked")
    assert [(entry["text"], entry["code_branch"]) for entry in git_project.entries()] == [("a fact", "feature")]


def test_only_the_same_text_is_the_same_entry(project):
    start = "one two three four five six seven eight nine ten "
    first = project.remember(start + "left")
    before = project.files()
    assert project.remember(start + "left") == first
    assert project.files() == before
    assert project.remember(start + "right") != first


def test_parallel_saves_all_land(project):
    texts = [f"fact {number}" for number in range(4)]
    running = [subprocess.Popen([*AMEM, "-q", "remember", text], cwd=project.folder) for text in texts]
    assert [process.wait(120) for process in running] == [0] * len(texts)
    assert project.texts() == texts


def test_bad_input_changes_nothing(project):
    assert "Usage" in project.refused("remember", code=2)
    assert "empty" in project.refused("remember", " \n")
    assert "empty" in project.refused("remember", "-")
    assert "64 KiB" in project.refused("remember", "é" * 32769)
    assert "UTF-8" in project.refused("remember", "-", stdin=b"caf\xe9")
    assert "critical" in project.refused("remember", "x", "-i", "urgent", code=2)
    assert "outcome" in project.refused("remember", "x", "--kind", "idea", code=2)
    for path in ("../x.md", ".git/x.md", "config.yaml", "archive/x.md"):
        assert "Invalid path" in project.refused("remember", "x", "--file", path)


def test_a_secret_is_in_no_file_or_commit_whichever_way_it_came(empty):
    text = f"PGPASSWORD={WORD} psql"
    empty.write("CLAUDE.md", text)
    for command in (
        ["init"],
        ["remember", text, "--title", text, "-t", text],
        ["lesson", f"{text} -> {text}"],
        ["write", "memory/db.md", text],
        ["commit", text],
    ):
        result = empty.run(*command)
        assert (result.code, "Redacted" in result.err, WORD in result.out) == (0, True, False)
    empty.load([{"text": f"Run {text}", "author": text, "notes": [{"text": text}]}])
    assert "PGPASSWORD=[REDACTED] psql" in empty.ok("search", "psql")
    assert [path for path in empty.store.rglob("*") if path.is_file() and WORD.encode() in path.read_bytes()] == []
    assert WORD not in git(empty.store, "log", "--all", "--patch")


def test_a_plain_word_given_as_a_password_is_redacted(project):
    templates = [
        "password = §",
        "password: §",
        "The db password: §",
        "Log in as admin, password: §, then open the menu",
        "db password = § for staging",
        "Staging (password: §) resets nightly",
        "[db]\npassword = §\nport = 1",
        "spring.datasource.password = §",
        "Set `passphrase = §` first",
        'The password is "§"',
    ]
    for template in templates:
        project.remember(template.replace("§", WORD))
    assert project.texts() == sorted(template.replace("§", "[REDACTED]") for template in templates)


def test_ordinary_code_and_remarks_are_not(project):
    texts = [
        'key = os.environ["KEY"]',
        "password = hashed",
        "password = newValue",
        "self.password = word",
        "const password = phrase",
        "password = first if first else second",
        "def login(word):\n    password = word",
        "create({ name: name, password: word })",
        "login(\n    password = word\n)",
        "class Login:\n    password: Sensitive",
        "Reset password: broken.",
        "The password: see the runbook",
        "Admin password: rotated on Fridays",
        "the password is wrong",
        "Fixed in 3f786850e387550fdab836ed7e6dc881de23001b",
    ]
    for text in texts:
        project.remember(text)
    assert project.texts() == sorted(texts)
