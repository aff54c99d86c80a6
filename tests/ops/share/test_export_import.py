import pytest

from tests.harness import Project

LINES = '{"text": "café"}\n\n{"text": "two", "tags": "a, b", "unknown": 1}\n'


def test_an_export_imports_elsewhere_as_it_was_and_only_once(project, tmp_path):
    project.remember("--decision", "first\n\nsecond", "-t", "a,b", "-i", "h", "--title", "Title")
    project.remember('{"port": 1}', "--file", "memory/api.md")
    project.ok("lesson", "it hangs -> close the pool", "--tags", "ci")
    other = Project(tmp_path / "other")
    other.ok("init")
    other.load(project.entries())
    assert [entry | {"line": 0} for entry in other.entries()] == [entry | {"line": 0} for entry in project.entries()]
    before = other.files(), project.files()
    other.load(project.entries())
    project.load(other.entries())
    assert (other.files(), project.files()) == before
    other.assert_history_is_clean()


def test_all_covers_every_state_and_branch(project):
    project.write(".context/branches/try/purpose.md", "# Branch: try\n")
    project.remember("--branch", "try", "trial")
    project.load([{"text": "live"}, {"text": "old", "state": "archived"}, {"text": "gone", "state": "forgotten"}])
    assert project.texts() == ["live"]
    assert project.texts("--branch", "try") == ["live", "trial"]
    assert project.texts("--all") == ["gone", "live", "old", "trial"]


def test_a_given_id_is_kept_even_for_the_same_text(project):
    saved = project.remember("same")
    project.load([{"text": "same"}, {"text": "same", "id": "abcd"}, {"text": "same", "id": "a" * 40}])
    assert sorted(entry["id"] for entry in project.entries()) == sorted([saved, "abcd", "a" * 40])


@pytest.mark.parametrize(
    "content", [LINES.replace("\n", "\r\n"), "\ufeff" + LINES, LINES.rstrip()], ids=["crlf", "bom", "no final newline"]
)
def test_files_from_other_editors_import_the_same(project, content):
    project.write("in.jsonl", content)
    assert "2 added" in project.ok("import", "in.jsonl")
    assert {entry["text"]: entry["tags"] for entry in project.entries()} == {"café": [], "two": ["a", "b"]}


def test_a_dry_run_changes_nothing(project):
    project.write("in.jsonl", LINES)
    before = project.files()
    assert project.json("import", "in.jsonl", "--dry-run")["added"] == 2
    assert project.files() == before


def test_one_bad_line_refuses_the_file_and_is_named(project):
    causes = {
        "{bad": "Not JSON",
        "[1]": "Not a JSON object",
        '{"content": "x"}': 'no "text"',
        '{"text": " "}': "empty",
        '{"text": 1}': "must be a string",
        '{"text": "\\ud800"}': "UTF-8",
        '{"text": "x", "id": "AB"}': "4 to 40",
        '{"text": "x", "created": "soon"}': "not a date",
        '{"text": "x", "importance": "urgent"}': "Unknown importance",
        '{"text": "x", "path": "../x.md"}': "leaves the store",
        '{"text": "x", "path": ".git/x.md"}': "Invalid path",
        '{"text": "x", "branch": "../x"}': "Invalid branch",
    }
    for line, cause in causes.items():
        project.write("in.jsonl", '{"text": "good"}\n' + line)
        assert cause in project.refused("import", "in.jsonl").partition("line 2: ")[2]


def test_what_is_not_json_lines_is_refused(project):
    assert "File not found" in project.refused("import", "absent.jsonl")
    project.write("in.jsonl", '[\n  {"text": "x"}\n]')
    assert "JSON array" in project.refused("import", "in.jsonl")


def test_a_file_past_the_limit_is_refused(project, tmp_path):
    with open(tmp_path / "big.jsonl", "wb") as file:
        file.truncate(256 * 2**20 + 1)
    assert "256 MiB" in project.refused("import", tmp_path / "big.jsonl")
