import pytest

from tests.harness import git

CONFIG = ".context/config.yaml"
MINE = "# Ours, café\nformat: 1\nteam: blue  # unknown to amem\nreflection:\n  frequency: 7\n"


def test_set_is_typed_and_shown(project):
    assert project.ok("config", "set", "compact.retain_days", "30") == "CONFIG: compact.retain_days = 30\n"
    project.ok("config", "set", "auto_commit", "yes")
    assert project.ok("config").startswith("CONFIG (.context/config.yaml):\n")
    settings = project.json("config")["config"]
    assert settings["compact.retain_days"] == 30
    assert settings["auto_commit"] is True


@pytest.mark.parametrize(
    "content",
    [MINE, MINE.replace("\n", "\r\n"), "\ufeff" + MINE, MINE.rstrip()],
    ids=["plain", "crlf", "bom", "no final newline"],
)
def test_set_keeps_comments_unknown_keys_and_line_ends(project, content):
    path = project.write(CONFIG, content)
    project.ok("config", "set", "compact.retain_days", "9")
    assert path.read_bytes().startswith(content.encode())
    settings = project.json("config")["config"]
    assert (settings["reflection.frequency"], settings["compact.retain_days"]) == (7, 9)


def test_null_is_a_value_not_a_word(project):
    project.ok("config", "set", "reflection.model", "null")
    assert b"model: 'null'" not in project.files()[CONFIG]


def test_bad_settings_are_refused(project):
    assert "true or false" in project.refused("config", "set", "auto_commit", "maybe")
    assert "whole number" in project.refused("config", "set", "reflection.frequency", "-1")
    assert "auto-commit" in project.refused("config", "set", "reflection.trigger", "often")
    assert "auto_commit" in project.refused("config", "set", "autocommit", "true")
    assert "Usage" in project.refused("config", "set", "auto_commit", code=2)
    assert "line 1" in project.refused("write", "config.yaml", "a: [")


def test_auto_commit_records_each_save(project):
    project.ok("config", "set", "auto_commit", "true")
    for command in (["remember", "a fact"], ["lesson", "a -> b"], ["write", "memory/a.md", "x"]):
        assert "Auto-committed: " in project.ok(*command)
    subjects = git(project.store, "log", "-3", "--format=%s").splitlines()
    assert subjects == ["auto: write memory/a.md", "auto: lesson learned", "auto: remember note"]
    project.assert_history_is_clean()


def test_broken_yaml_names_its_line(project):
    project.write(CONFIG, "format: 1\nreflection:\n\tfrequency: 7\n")
    for command in (["snapshot"], ["remember", "x"], ["config", "set", "auto_commit", "true"]):
        assert "config.yaml, line 3" in project.refused(*command)


def test_a_wrong_value_typed_by_hand_warns(project):
    project.write(CONFIG, "auto_commit: banana\n")
    result = project.run("remember", "a fact")
    assert (result.code, "auto_commit must be true or false" in result.err) == (0, True)


def test_a_newer_format_is_refused(project):
    project.write(CONFIG, "format: 99\n")
    assert "Upgrade" in project.refused("remember", "a fact")


def test_no_break_spaces_around_keys_read_as_spaces(project):
    project.write(".context/config.yaml", "format:\xa01\ncompact:\n\xa0\xa0retain_days:\xa0\xa03\n")
    assert "compact.retain_days: 3\n" in project.ok("config")
