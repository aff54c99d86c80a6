"""`amem push` and `amem pull` through real servers on loopback."""

import pytest

from tests.harness import Project, git
from tests.store.remote import servers
from tests.store.remote.servers import IN_URL, save_login

pytestmark = pytest.mark.thorough

closed_port, silent_port, ssh_folder = servers.closed_port, servers.silent_port, servers.ssh_folder
over_path, over_http, over_ssh, remote = servers.over_path, servers.over_http, servers.over_ssh, servers.remote

over_both = pytest.mark.parametrize("remote", ["http", "ssh"], indirect=True)


def refused_without_a_trace(project, *arguments):
    def state():
        return git(project.store, "for-each-ref"), (project.store / ".git/config").read_text()

    before = state()
    error = project.refused(*arguments)
    assert state() == before
    assert "table" not in error
    return error


@over_both
def test_teammates_end_with_the_same_memory(remote, project, tmp_path):
    project.remember("Berths are booked by the hour")
    project.ok("push", "--remote", remote.url)
    teammate = Project(tmp_path / "teammate")
    teammate.ok("pull", "--remote", remote.url)
    teammate.remember("Tides come from the almanac")
    project.remember("Invoices are sent on Mondays")
    teammate.ok("push")
    assert project.run("push")[::2] == (0, "")
    teammate.ok("pull")
    assert len(project.texts()) == 3
    assert project.texts() == teammate.texts()
    project.assert_history_is_clean()
    git(remote.folder, "fsck", "--strict")


@over_both
@pytest.mark.parametrize("verb", ["push", "pull"])
def test_a_refused_login_changes_nothing(remote, verb, project, home, ssh_folder):
    save_login(home, remote.url, "timetable")
    (ssh_folder / "authorized_keys").write_text("")
    project.remember("Not yet committed")
    error = refused_without_a_trace(project, verb, "--remote", remote.url)
    assert f"{verb.title()} failed" in error and "refused the login" in error
    assert not remote.commit()


@pytest.mark.parametrize("start", [f"http://{IN_URL}", "ssh://"], ids=["http", "ssh"])
def test_a_remote_that_is_down_changes_nothing(start, project, closed_port, silent_port, ssh_folder, monkeypatch):
    project.remember("Not yet committed")
    closed, silent = (f"{start}127.0.0.1:{port}/m" for port in (closed_port, silent_port))
    assert "cannot be reached" in refused_without_a_trace(project, "push", "--remote", closed)
    monkeypatch.setenv("AMEM_REMOTE_TIMEOUT", "0.15")
    assert "did not answer" in refused_without_a_trace(project, "pull", "--remote", silent)


def test_a_failed_clone_leaves_no_store(over_http, empty, home):
    save_login(home, over_http.url, "timetable")
    assert "Clone failed" in empty.refused("pull", "--remote", over_http.url)
    assert list(empty.folder.iterdir()) == []


def test_a_password_in_the_url_is_never_shown(over_http, project):
    url = over_http.url.replace("//", f"//{IN_URL}")
    for arguments in (("push", "--remote", url), ("--json", "push"), ("pull",), ("--json", "pull"), ("status",)):
        assert "table" not in project.ok(*arguments)
    assert "table" not in git(over_http.folder, "log", "-p")


def test_sharing_needs_no_git_program(over_path, project, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    project.remember("Berths are booked by the hour")
    project.ok("push", "--remote", over_path.url)
    teammate = Project(tmp_path / "teammate")
    teammate.ok("pull", "--remote", over_path.url)
    teammate.remember("Tides come from the almanac")
    teammate.ok("push")
    project.ok("pull")
    assert project.texts() == teammate.texts() == ["Berths are booked by the hour", "Tides come from the almanac"]
