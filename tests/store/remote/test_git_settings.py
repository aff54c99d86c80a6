"""When git does the networking, it obeys the user's config, and nothing that a clone or an archive could carry."""

import os
import select
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from agent_mem.store.history.repository import History, create_history
from agent_mem.store.remote.transfer import fetch, send
from tests.harness import git
from tests.store.remote import servers, test_transport
from tests.store.remote.test_transport import EMPTY, commit, failure, holds_whole, new_store

pytestmark = pytest.mark.thorough

ours, theirs = test_transport.ours, test_transport.theirs
closed_port, ssh_folder, new_git = servers.closed_port, servers.ssh_folder, servers.new_git
over_path, over_ssh, over_http, over_https = servers.over_path, servers.over_ssh, servers.over_http, servers.over_https
without_git, either_client = servers.without_git, servers.either_client

HOOKS = ("pre-push", "reference-transaction", "pre-auto-gc", "pre-receive", "update", "post-receive", "post-update")


@pytest.fixture
def trap(tmp_path):
    """A program that fails the test if it is run."""
    path = tmp_path / "trap"
    path.write_text(f'#!/bin/sh\necho "$0 $*" >> {tmp_path}/ran\nexit 1\n')
    path.chmod(0o755)
    yield path
    assert not (tmp_path / "ran").exists(), (tmp_path / "ran").read_text()


def plant_hooks(folder, trap):
    folder.mkdir(exist_ok=True)
    for name in HOOKS:
        (folder / name).symlink_to(trap)


def configure(file, settings):
    for key, value in settings.items():
        git(file.parent, "config", "--file", file, "--add", key, value)


def exchange(url, ours, theirs):
    """Sends a commit each way."""
    first = commit(theirs)
    assert send(theirs, url, fetch(theirs, url), first)
    head = fetch(ours, url)
    assert head.commit == first and holds_whole(ours, first)
    assert send(ours, url, head, commit(ours, "Second"))


def test_the_authority_can_come_from_the_environment(over_https, ours, home, tmp_path, monkeypatch):
    git(home, "config", "--global", "--unset", "http.sslCAInfo")
    monkeypatch.setenv("GIT_SSL_CAINFO", str(tmp_path / "tls.crt"))
    assert fetch(ours, over_https.url) == EMPTY


@pytest.mark.parametrize("source", ["variables", "system", "includeIf"])
def test_a_rewrite_is_followed_from_each_source(source, over_path, ours, theirs, home, closed_port, monkeypatch):
    url = f"git://127.0.0.1:{closed_port}/m"
    key = f"url.{over_path.url}.insteadOf"
    configure(home / "extra", {key: url})
    if source == "variables":
        for name, value in {"COUNT": "1", "KEY_0": key, "VALUE_0": url}.items():
            monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    elif source == "system":
        monkeypatch.delenv("GIT_CONFIG_NOSYSTEM")
        monkeypatch.setenv("GIT_CONFIG_SYSTEM", str(home / "extra"))
    else:
        configure(home / ".gitconfig", {f"includeIf.gitdir:{ours.project}/.path": home / "extra"})
        assert "cannot be reached" in failure(fetch, theirs, url)
    assert send(ours, url, fetch(ours, url), commit(ours))
    assert over_path.commit()


def test_a_proxy_needs_no_scheme(over_http, ours, home, closed_port):
    git(home, "config", "--global", "http.proxy", urlsplit(over_http.url).netloc)
    assert fetch(ours, f"http://{servers.IN_URL}127.0.0.1:{closed_port}/memory.git") == EMPTY


def test_a_reftable_remote_works(new_git, ours, theirs, tmp_path):
    git(tmp_path, "init", "-q", "--bare", "--ref-format=reftable", "-b", "größe/1", "table.git")
    exchange(str(tmp_path / "table.git"), ours, theirs)
    assert git(tmp_path / "table.git", "log", "--format=%s", "größe/1") == "Second"
    assert not send(ours, str(tmp_path / "table.git"), EMPTY._replace(branch="größe/1"), commit(ours, "Third"))


def test_without_git_a_reftable_remote_is_refused(new_git, without_git, ours, tmp_path):
    git(tmp_path, "init", "-q", "--bare", "--ref-format=reftable", "m.git")
    with pytest.raises(Exception, match="reftable format"):
        fetch(ours, str(tmp_path / "m.git"))


@pytest.mark.parametrize("version", ["system", "new"])
def test_settings_for_code_do_not_change_a_transfer(version, request, over_path, ours, theirs, home, trap):
    if version == "new":
        request.getfixturevalue("new_git")
    plant_hooks(home / "hooks", trap)
    send(theirs, over_path.url, EMPTY, commit(theirs, "Tagged"))
    git(over_path.folder, "tag", "-am", "Tag", "theirs", "main")
    unreferenced = commit(ours, "Unreferenced")
    git(ours.root, "tag", "-am", "Tag", "ours")
    settings = {"init.defaultObjectFormat": "sha256", "init.defaultRefFormat": "reftable", "gpg.program": trap}
    settings |= {"push.followTags": "true", "push.gpgSign": "true", "push.pushOption": "ci.skip"}
    settings |= {"core.hooksPath": home / "hooks", "remote.origin.url": trap, "remote.origin.mirror": "true"}
    settings |= {"gc.auto": 1, "gc.autoPackLimit": 1, "gc.pruneExpire": "now", "gc.autoDetach": "false"}
    settings |= {"fetch.writeCommitGraph": "true", "pack.writeReverseIndex": "true", "submodule.recurse": "true"}
    configure(home / ".gitconfig", settings)
    exchange(over_path.url, ours, theirs)
    (home / ".gitconfig").unlink()

    assert holds_whole(ours, unreferenced)
    assert (git(over_path.folder, "tag"), git(ours.root, "tag")) == ("theirs", "ours")
    history = Path(ours.root, ".git")
    assert {path.suffix for path in history.glob("objects/pack/*")} == {".pack", ".idx"}
    assert not [*history.glob("FETCH_HEAD"), *history.glob("objects/info/*"), *history.glob("../.local/transfer-*")]


@pytest.mark.usefixtures("either_client")
@pytest.mark.parametrize(("kind", "tracked"), [("ssh", False), ("http", True)])
def test_nothing_of_the_history_or_the_project_applies(kind, tracked, request, theirs, tmp_path, trap, monkeypatch):
    remote = request.getfixturevalue(f"over_{kind}")
    ours = new_store(tmp_path / "ours")
    git(ours.project, "init", "-q")
    decoy = servers.bare_repository(tmp_path, "decoy.git")
    settings = dict.fromkeys(("core.sshCommand", "core.fsmonitor", "core.askPass", "core.alternateRefsCommand"), trap)
    settings |= {"credential.helper": f"!{trap}", f"url.{decoy}.insteadOf": remote.url, "remote.origin.pushurl": decoy}
    settings |= {"http.proxy": "unsupported://", "remote.origin.url": decoy, "remote.origin.receivepack": trap}
    for git_dir in (Path(create_history(ours, tracked=tracked)), Path(ours.project, ".git")):
        plant_hooks(git_dir / "hooks", trap)
        configure(git_dir / "config", settings)
    if ssh_command := os.environ.get("GIT_SSH_COMMAND"):
        # The variable would win over a repository's setting, and the user's config does not.
        git(tmp_path, "config", "--global", "core.sshCommand", ssh_command)
        monkeypatch.delenv("GIT_SSH_COMMAND")
    first = commit(theirs)
    send(theirs, remote.url, EMPTY, first)
    second = commit(ours, "Second")
    with monkeypatch.context() as in_a_hook:
        in_a_hook.chdir(ours.project)
        for name in ("GIT_DIR", "GIT_COMMON_DIR"):
            in_a_hook.setenv(name, os.path.join(ours.project, ".git"))
        assert send(ours, remote.url, fetch(ours, remote.url), second)
    assert remote.commit() == second
    with History(ours) as history:
        assert history.has(first)


@pytest.mark.parametrize("version", ["system", "new"])
def test_nothing_of_a_remote_in_a_folder_runs(version, request, over_path, ours, theirs, trap):
    if version == "new":
        request.getfixturevalue("new_git")
    plant_hooks(over_path.folder / "hooks", trap)
    (over_path.folder / "objects/info/alternates").write_text(f"{servers.bare_repository(trap.parent, 'b')}/objects\n")
    commands = ("hook.x.command", "core.fsmonitor", "core.alternateRefsCommand", "uploadpack.packObjectsHook")
    configure(over_path.folder / "config", dict.fromkeys(commands, trap))
    for event in HOOKS:
        configure(over_path.folder / "config", {"hook.x.event": event})
    exchange(over_path.url, ours, theirs)


def test_a_shallow_remote_is_incomplete(over_path, ours, theirs, tmp_path):
    commit(theirs)
    send(theirs, over_path.url, EMPTY, commit(theirs, "Second"))
    git(tmp_path, "clone", "-q", "--bare", "--depth=1", over_path.folder.as_uri(), "shallow.git")
    assert "is incomplete" in failure(fetch, ours, str(tmp_path / "shallow.git"))


def test_the_limit_is_on_silence_and_not_on_total_time(over_ssh, ours, monkeypatch):
    over_ssh.hook("pre-receive", "for step in 1 2 3 4 5 6; do echo Working; sleep 0.3; done")
    monkeypatch.setenv("AMEM_REMOTE_TIMEOUT", "1.5")
    assert send(ours, over_ssh.url, EMPTY, commit(ours))


def test_the_folder_of_a_killed_transfer_is_removed_later(over_path, ours):
    commit(ours)
    old, recent = Path(ours.local("transfer-old")), Path(ours.local("transfer-recent"))
    old.mkdir()
    recent.mkdir()
    os.utime(old, (0, 0))
    fetch(ours, over_path.url)
    assert list(old.parent.glob("transfer-*")) == [recent]


def test_at_a_terminal_a_stuck_program_is_ended_with_its_children(ours, home, monkeypatch):
    servers.program("ps")
    os.mkfifo(home / "held")
    held = os.open(home / "held", os.O_RDONLY | os.O_NONBLOCK)
    monkeypatch.setenv("GIT_SSH_COMMAND", f"f() {{ exec 9>{home}/held; echo started >&9; sleep 100 & wait; }}; f")
    monkeypatch.setenv("AMEM_REMOTE_TIMEOUT", "0.25")
    monkeypatch.setattr("agent_mem.store.remote.git_process._has_terminal", lambda: True)
    monkeypatch.setattr("agent_mem.store.remote.git_process._SECONDS_TO_TYPE", 0.25)
    assert "did not answer" in failure(fetch, ours, "127.0.0.1:m")
    assert select.select([held], [], [], 10)[0] and os.read(held, 100) == b"started\n"
    assert select.select([held], [], [], 10)[0] and os.read(held, 100) == b""
    os.close(held)


def test_no_network_code_is_imported(over_path, ours):
    script = """if True:
        import sys
        from agent_mem.store.remote.transfer import fetch
        from agent_mem.store.store import Store
        fetch(Store(sys.argv[1], sys.argv[1]), sys.argv[2])
        assert not {"dulwich.client", "urllib3", "ssl"} & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", script, ours.root, over_path.url], check=True)
