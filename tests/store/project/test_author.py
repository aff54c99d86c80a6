"""The author of an entry is the user that git itself would name in the project."""

import pytest

from agent_mem.store.identity import current_identity
from agent_mem.store.store import Store
from tests.store.remote import servers

without_git, either_client = servers.without_git, servers.either_client


def author(project):
    return current_identity(Store(str(project.store), str(project.folder))).name


def include_if(home, condition):
    (home / ".gitconfig").write_text(f'[user]\nname = At Home\n[includeIf "{condition}"]\npath = work\n')
    (home / "work").write_text("[user]\nname = At Work\n")


def test_a_folder_can_be_matched_in_any_case(git_project, home):
    include_if(home, f"gitdir/i:{str(git_project.folder).upper()}/")
    git_project.remember("Tides turn")
    assert git_project.entries()[0]["author"] == "At Work"


def test_the_author_follows_the_branch(git_project, home):
    include_if(home, "onbranch:work/")
    assert author(git_project) == "At Home"
    git_project.git("switch", "-qc", "work/tides")
    assert author(git_project) == "At Work"


def test_the_author_follows_the_projects_remote(git_project, home):
    include_if(home, "hasconfig:remote.*.url:/srv/work/**")
    assert author(git_project) == "At Home"
    git_project.git("remote", "add", "origin", "/srv/work/harbour")
    assert author(git_project) == "At Work"


@pytest.mark.usefixtures("either_client")
def test_a_change_to_an_included_file_is_noticed(git_project, home):
    include_if(home, f"gitdir:{git_project.folder}/")
    (home / "work").unlink()
    assert author(git_project) == "At Home"
    for name in ("First", "The Second"):
        (home / "work").write_text(f"[user]\nname = {name}\n")
        assert author(git_project) == name


def test_settings_in_variables_count_and_are_not_saved(project, monkeypatch):
    settings = {"COUNT": "2", "KEY_0": "user.name", "KEY_1": "http.extraHeader", "VALUE_1": "timetable"}
    for name in ("First", "Second"):
        for key, value in (settings | {"VALUE_0": name}).items():
            monkeypatch.setenv(f"GIT_CONFIG_{key}", value)
        assert author(project) == name
    assert "timetable" not in (project.store / ".local/identity.json").read_text()


def test_git_is_asked_only_once(git_project, home, monkeypatch):
    include_if(home, "onbranch:main")
    assert author(git_project) == "At Work"
    monkeypatch.delattr("subprocess.run")
    assert author(git_project) == "At Work"


def test_a_repository_that_git_ignores_is_still_read(git_project, monkeypatch):
    git_project.git("config", "user.name", "In The Project")
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert author(git_project) == "In The Project"
