"""Moving commits to and from remotes: folders, and real servers on loopback."""

import os
import re
import select
import subprocess
import sys

import pytest

from agent_mem.errors import AmemError
from agent_mem.store.history.repository import History
from agent_mem.store.identity import Identity
from agent_mem.store.remote.transfer import RemoteHead, absolute_url, fetch, remote_url, send, set_remote_url, shown_url
from agent_mem.store.store import Store
from tests.harness import Project, git
from tests.store.remote import servers
from tests.store.remote.servers import IN_URL, PASSWORD, save_login

pytestmark = pytest.mark.thorough

closed_port, silent_port, ssh_folder = servers.closed_port, servers.silent_port, servers.ssh_folder
over_path, over_git, over_ssh = servers.over_path, servers.over_git, servers.over_ssh
over_http, over_https, remote = servers.over_http, servers.over_https, servers.remote
without_git, either_client = servers.without_git, servers.either_client

with_either_client = pytest.mark.usefixtures("either_client")

EMPTY = RemoteHead("main", "")


def new_store(folder):
    (folder / ".context").mkdir(parents=True)
    return Store(str(folder / ".context"), str(folder))


def commit(store, text="Tides turn", files=1):
    for number in range(files):
        Project(store.project).write(
            f".context/memory/{number}.md", f"{'A long shared line. ' * 50}\n{text} {number}\n"
        )
    with History(store) as history:
        return history.commit(text, Identity("Robin", ""))


def holds_whole(store, name):
    with History(store) as history:
        return bool(git(store.root, "--git-dir", history.folder, "rev-list", "--objects", name))


def failure(action, *arguments):
    with pytest.raises(AmemError) as raised:
        action(*arguments)
    assert raised.value.hint
    assert "table" not in f"{raised.value} {raised.value.hint}"
    return str(raised.value)


@pytest.fixture
def ours(tmp_path):
    return new_store(tmp_path / "ours")


@pytest.fixture
def theirs(tmp_path):
    return new_store(tmp_path / "theirs")


@pytest.mark.parametrize(
    "url",
    ["git@host:team/memory.git", "host:memory", "ssh://git@[::1]:22/~/m", "https://a:b%2F@host/m", "file:///srv/m"],
)
def test_an_address_is_kept_as_given(url):
    assert absolute_url(url, "/elsewhere") == url


def test_a_path_becomes_absolute(home, tmp_path):
    assert absolute_url("../m.git", str(tmp_path / "a")) == str(tmp_path / "m.git")
    assert absolute_url("~/a:b", str(tmp_path)) == str(home / "a:b")


@pytest.mark.parametrize(
    "url",
    [
        *("", "ext::command", "ftp://a:table@host/m", "file://m", "https:///m", "ssh://host", "host:", "a\nb"),
        *("-host:m", "git@-host:m", "-git@host:m", "host:-m", "ssh://-host/m", "ssh://%2Dgit@host/m", "a;b:m"),
        *("https://a:tide/table@host/m", "https://a:12/table@host/m", "a:table@host:m", "http://a%0Ab@host/m"),
    ],
)
def test_what_is_no_address_is_refused(url):
    assert "is not a remote" in failure(absolute_url, url, "/elsewhere")


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://robin:a@b@host/m", "https://host/m"),
        ("https://token@host:8443/m?key=1", "https://host:8443/m"),
        ("ssh://git:word@host/m", "ssh://git@host/m"),
        ("ssh://git@host:22/a@b", "ssh://git@host:22/a@b"),
        ("git@host:m", "git@host:m"),
        ("/srv/a@b", "/srv/a@b"),
    ],
)
def test_a_shown_address_has_no_secret(url, shown):
    assert shown_url(url) == shown


def test_the_remote_is_gits_origin(project):
    store = Store(str(project.store), str(project.folder))
    assert remote_url(store) == ""
    url = '/srv/a "b" #c\\d'
    set_remote_url(store, url)
    written = (project.store / ".git/config").stat().st_ino
    set_remote_url(store, url)
    assert (project.store / ".git/config").stat().st_ino == written
    assert remote_url(store) == git(project.store, "remote", "get-url", "origin") == url


@with_either_client
def test_commits_travel_and_the_branch_moves_only_from_where_it_was(remote, ours, theirs, capfd):
    git(remote.folder, "symbolic-ref", "HEAD", "refs/heads/team/trunk")
    unborn = fetch(ours, remote.url)
    assert unborn == ("team/trunk", "")
    first = commit(ours, files=120)
    assert send(ours, remote.url, unborn, first)
    assert fetch(theirs, remote.url) == ("team/trunk", first)

    git(remote.folder, "pack-refs", "--all")
    second, unrelated = commit(ours, "Second"), commit(theirs, "Unrelated")
    assert not send(theirs, remote.url, unborn, unrelated)
    assert send(ours, remote.url, unborn._replace(commit=first), second)
    assert not send(theirs, remote.url, unborn._replace(commit=first), unrelated)
    head = fetch(theirs, remote.url, known=first)
    assert head.commit == second and holds_whole(theirs, second)

    assert send(theirs, remote.url, head, unrelated)
    assert remote.commit("team/trunk") == unrelated
    git(remote.folder, "fsck", "--strict")
    with History(theirs) as history:
        assert set(history.repo.get_refs()) == {b"HEAD", b"refs/heads/main"}
    assert capfd.readouterr() == ("", "")


@with_either_client
def test_a_held_lock_is_a_lost_race(remote, ours):
    lock = remote.folder / "refs/heads/main.lock"
    lock.touch()
    assert not send(ours, remote.url, EMPTY, commit(ours))
    assert lock.exists() and not remote.commit()


@with_either_client
def test_an_abandoned_lock_is_named(over_path, ours):
    lock = over_path.folder / "refs/heads/main.lock"
    lock.touch()
    os.utime(lock, (0, 0))
    assert "never finished" in failure(send, ours, over_path.url, EMPTY, commit(ours))


@with_either_client
def test_a_missing_repository_is_named(remote, ours):
    assert failure(fetch, ours, remote.url + "x").startswith("There is no git repository at")


@pytest.mark.parametrize("remote", ["path", "git"], indirect=True)
@with_either_client
def test_what_an_interrupted_fetch_left_does_not_pass_for_whole(remote, ours, theirs):
    first, second = commit(theirs), commit(theirs, "Second")
    send(theirs, remote.url, EMPTY, second)
    with History(theirs) as source, History(ours) as target:
        for name in (first, second):
            item = source.objects[name.encode()]
            target.add(item)
            target.add(source.objects[item.tree])
    assert fetch(ours, remote.url, known=second).commit == second
    with History(ours) as history:
        assert len(list(history.objects)) == 4
    assert fetch(ours, remote.url).commit == second and holds_whole(ours, second)


@pytest.mark.parametrize("remote", ["path", "git"], indirect=True)
@with_either_client
def test_the_branch_is_the_default_then_main_then_master_then_the_only_one(remote, ours):
    name = commit(ours)
    git(remote.folder, "symbolic-ref", "HEAD", "refs/heads/zeta")
    send(ours, remote.url, RemoteHead("only", ""), name)
    assert fetch(ours, remote.url) == ("only", name)
    git(remote.folder, "branch", "other", name)
    assert "several branches (only, other)" in failure(fetch, ours, remote.url)
    for branch in ("master", "main", "zeta"):
        git(remote.folder, "branch", branch, name)
        assert fetch(ours, remote.url) == (branch, name)


@with_either_client
def test_a_damaged_folder_is_an_error(over_path, ours, theirs):
    commit(theirs)
    git(theirs.root, "push", over_path.url, "main")
    blob = git(over_path.folder, "rev-parse", "main:memory/0.md")
    path = over_path.folder / "objects" / blob[:2] / blob[2:]
    path.unlink()
    assert "is incomplete" in failure(fetch, ours, over_path.url)
    path.write_bytes(b"noise")
    assert "The transfer with" in failure(fetch, ours, over_path.url)


def test_a_folder_needs_no_git(over_path, ours):
    script = """if True:
        import sys
        from agent_mem.store.remote.transfer import fetch, send
        from agent_mem.store.store import Store
        root, url, commit = sys.argv[1:]
        assert send(Store(root, root), url, fetch(Store(root, root), url), commit)
    """
    name = commit(ours)
    command = [sys.executable, "-c", script, ours.root, over_path.folder.as_uri(), name]
    subprocess.run(command, env=os.environ | {"PATH": ""}, check=True)
    assert over_path.commit() == name


@with_either_client
def test_a_checked_out_branch_is_not_pushed_to(git_project, ours):
    url = str(git_project.folder)
    head = fetch(ours, url)
    assert "checked out" in failure(send, ours, url, head, commit(ours))
    git_project.git("switch", "-qc", "other")
    assert send(ours, url, head, commit(ours, "Second"))


@pytest.mark.parametrize("has_git", [True, False])
def test_of_racing_processes_exactly_one_moves_the_branch(has_git, over_path, ours):
    """Each moves it one step along a line of commits. A step that two of them won would be counted twice."""
    script = """if True:
        import sys
        from agent_mem.store.remote.transfer import fetch, send
        from agent_mem.store.store import Store
        root, url, *line = sys.argv[1:]
        store = Store(root, root)
        print(flush=True)
        sys.stdin.read()
        while (head := fetch(store, url)).commit != line[-1]:
            if send(store, url, head, step := line[line.index(head.commit) + 1]):
                print(step)
    """
    line = [commit(ours, f"Step {number}") for number in range(8)]
    command = [sys.executable, "-c", script, ours.root, over_path.url, "", *line]
    options = {
        "stdin": subprocess.PIPE,
        "stdout": subprocess.PIPE,
        "env": None if has_git else os.environ | {"PATH": ""},
    }
    racers = [subprocess.Popen(command, text=True, **options) for _ in range(4)]
    for racer in racers:
        racer.stdout.readline()
    for racer in racers:
        racer.stdin.close()
    won = [step for racer in racers for step in racer.stdout.read().split()]
    assert [racer.wait() for racer in racers] == [0] * 4
    assert sorted(won) == sorted(line)
    git(over_path.folder, "fsck", "--strict")


@pytest.mark.parametrize("remote", ["http", "ssh"], indirect=True)
@with_either_client
def test_a_hooks_refusal_comes_with_its_reason(remote, ours):
    remote.hook("pre-receive", r"printf 'Closed\nfor the winter\n'; exit 1")
    message = failure(send, ours, remote.url, EMPTY, commit(ours))
    assert message.endswith("refused the update of main: pre-receive hook declined: Closed for the winter.")


@with_either_client
def test_a_rival_that_lands_during_the_push_wins(over_http, ours):
    first, second = commit(ours), commit(ours, "Second")
    send(ours, over_http.url, RemoteHead("rival", ""), first)
    over_http.hook("update", f"git update-ref refs/heads/main {first}")
    assert not send(ours, over_http.url, EMPTY, second)
    assert over_http.commit() == first


@with_either_client
def test_a_password_in_the_url_needs_no_helper(over_http, ours, home):
    (home / ".git-credentials").unlink()
    url = shown_url(over_http.url)
    assert "needs a login" in failure(fetch, ours, url)
    assert fetch(ours, url.replace("//", f"//{IN_URL}")) == EMPTY
    wrong = url.replace("//", "//robin:timetable@")
    assert failure(fetch, ours, wrong) == f"{url} refused the login."


def test_the_helper_hears_the_verdict_and_not_the_projects_settings(over_http, git_project, ours, home, monkeypatch):
    git_project.git("config", "credential.helper", "")
    git(home, "config", "--global", "--add", "credential.helper", f"store --file {home}/approved")
    monkeypatch.chdir(git_project.folder)
    monkeypatch.setenv("GIT_DIR", str(git_project.folder / ".git"))
    monkeypatch.setenv("GIT_COMMON_DIR", str(git_project.folder / ".git"))
    assert fetch(ours, over_http.url) == EMPTY
    assert "robin:tide" in (home / "approved").read_text()

    (home / ".gitconfig").unlink()
    saved = save_login(home, over_http.url, PASSWORD + "x")
    assert "refused the login" in failure(fetch, ours, over_http.url)
    assert saved.read_text() == ""


@with_either_client
def test_https_trusts_only_the_configured_authority(over_https, ours, home):
    assert send(ours, over_https.url, fetch(ours, over_https.url), commit(ours))
    git(home, "config", "--global", "--unset", "http.sslCAInfo")
    assert "is not trusted" in failure(fetch, ours, over_https.url)


@with_either_client
def test_the_users_proxy_and_rewrites_are_followed(over_http, ours, home, closed_port):
    git(home, "config", "--global", "http.proxy", shown_url(over_http.url).rpartition("/")[0])
    git(home, "config", "--global", f"url.http://{IN_URL}127.0.0.1:{closed_port}/.insteadOf", "git://127.0.0.1/")
    assert fetch(ours, "git://127.0.0.1/memory.git") == EMPTY


def test_ssh_takes_its_command_from_the_config_and_an_scp_address(over_ssh, ours, home, monkeypatch):
    port = over_ssh.url.split(":")[2].partition("/")[0]
    git(home, "config", "--global", "core.sshCommand", f"{os.environ['GIT_SSH_COMMAND']} -p {port}")
    monkeypatch.delenv("GIT_SSH_COMMAND")
    assert fetch(ours, f"127.0.0.1:{over_ssh.folder}") == EMPTY


def test_an_unknown_host_key_is_not_asked_about(over_ssh, ssh_folder, ours):
    (ssh_folder / "known_hosts").unlink()
    assert "host key" in failure(fetch, ours, over_ssh.url)


@pytest.mark.parametrize("scheme", ["http", "https", "ssh", "git"])
def test_a_closed_or_silent_port_fails(scheme, ours, closed_port, silent_port, ssh_folder, monkeypatch):
    start = f"{scheme}://{IN_URL if 'http' in scheme else ''}127.0.0.1"
    cause = "connect to server" if "http" in scheme else "Connection refused"
    assert re.search(f"cannot be reached: .*{cause}", failure(fetch, ours, f"{start}:{closed_port}/m"))
    monkeypatch.setenv("AMEM_REMOTE_TIMEOUT", "0.15")
    assert "did not answer for 0.15 s" in failure(fetch, ours, f"{start}:{silent_port}/m")
    assert "did not answer" in failure(send, ours, f"{start}:{silent_port}/m", EMPTY, commit(ours))


@pytest.mark.parametrize("scheme", ["http", "git"])
def test_without_git_a_closed_or_silent_port_fails(scheme, without_git, ours, closed_port, silent_port, monkeypatch):
    assert "cannot be reached: Connection refused" in failure(fetch, ours, f"{scheme}://127.0.0.1:{closed_port}/m")
    monkeypatch.setenv("AMEM_REMOTE_TIMEOUT", "0.15")
    assert "did not answer for 0.15 s" in failure(fetch, ours, f"{scheme}://127.0.0.1:{silent_port}/m")


@with_either_client
def test_a_remote_with_sha256_names_is_refused(ours, tmp_path):
    git(tmp_path, "init", "-q", "--object-format=sha256", "other")
    git(tmp_path / "other", "commit", "-qm", "Start", "--allow-empty")
    assert "does not use SHA-1" in failure(fetch, ours, str(tmp_path / "other"))


@pytest.mark.parametrize("stuck", ["ssh", "helper"])
def test_a_stuck_program_is_ended_with_its_children(stuck, over_http, ours, home, monkeypatch):
    os.mkfifo(home / "held")
    held = os.open(home / "held", os.O_RDONLY | os.O_NONBLOCK)
    script = f"f() {{ exec 9>{home}/held; echo started >&9; sleep 100 & wait; }}; f"
    monkeypatch.setenv("GIT_SSH_COMMAND", script)
    git(home, "config", "--global", "credential.helper", f"!{script}")
    monkeypatch.setenv("AMEM_REMOTE_TIMEOUT", "0.5")
    assert "answer" in failure(fetch, ours, "127.0.0.1:m" if stuck == "ssh" else over_http.url)
    # The pipe ends only when every process that holds it is gone.
    assert select.select([held], [], [], 10)[0] and os.read(held, 100) == b"started\n"
    assert select.select([held], [], [], 10)[0] and os.read(held, 100) == b""
    os.close(held)


@pytest.mark.parametrize("value", ["soon", "0", "nan"])
def test_a_bad_time_limit_is_refused(value, ours, closed_port, monkeypatch):
    monkeypatch.setenv("AMEM_REMOTE_TIMEOUT", value)
    assert "AMEM_REMOTE_TIMEOUT" in failure(fetch, ours, f"git://127.0.0.1:{closed_port}/m")
