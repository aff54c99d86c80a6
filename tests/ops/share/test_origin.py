"""`push --origin` and `pull --origin`: memory under a ref of its own on the project's remote."""

import shutil

import pytest

from agent_mem import AmemError, Memory
from agent_mem.store.remote.failures import update_refused
from agent_mem.store.remote.heads import RemoteHead
from agent_mem.store.store import Store
from tests.compat.first_release import FirstRelease
from tests.harness import Project, git
from tests.store.remote import servers

pytestmark = pytest.mark.thorough

either_client, without_git = servers.either_client, servers.without_git
over_path, over_http, over_git, over_ssh = servers.over_path, servers.over_http, servers.over_git, servers.over_ssh
remote, ssh_folder = servers.remote, servers.ssh_folder

REF = "refs/amem/memory"


def refs(origin):
    return dict(line.split()[::-1] for line in git(origin.folder, "show-ref", check=False).splitlines())


def code_clone(origin, name):
    """A clone of the project's code, which has one commit."""
    project = Project(origin.folder.parent / name)
    project.git("clone", "-q", origin.folder, ".")
    if not refs(origin):
        project.write("README.md", "# Harbour\n")
        project.git("add", ".")
        project.git("commit", "-qm", "Start")
        project.git("push", "-q", "origin", "HEAD:main")
    project.git("remote", "set-url", "origin", origin.url)
    return project


def founder(origin, name="ana"):
    project = code_clone(origin, name)
    project.ok("init")
    project.remember("Tides are hourly")
    return project


@pytest.fixture
def ana(over_path):
    project = founder(over_path)
    project.ok("push", "--origin", "--yes")
    return project


def test_memory_travels_and_no_branch_changes(either_client, remote):
    ana = founder(remote)
    before = refs(remote)
    assert f"#{REF} (" in ana.ok("push", "--origin", "--yes")
    bo = code_clone(remote, "bo")
    assert REF not in bo.git("show-ref")
    bo.ok("pull", "--origin")
    bo.remember("Buoys are green")
    bo.ok("push")
    ana.ok("pull")
    assert ana.texts() == bo.texts() == ["Buoys are green", "Tides are hourly"]
    assert refs(remote) == before | {REF: git(bo.store, "rev-parse", "HEAD")}
    git(remote.folder, "fsck", "--strict")


def test_a_remote_that_cannot_write_the_ref_may_have_a_full_disk():
    reason = f"failed to update ref: error: cannot update ref '{REF}': couldn't write '{REF}.lock'"
    assert "Free some space" in update_refused("/origin.git", RemoteHead(branch=REF, commit=""), reason).hint


def test_without_yes_it_says_what_it_would_send_and_saves_nothing(over_path):
    ana = founder(over_path)
    ana.ok("forget", ana.remember("Buoys are red"))
    ana.ok("session", "end", "Painted the buoys")
    ana.remember("Buoys are green")
    before = ana.files(), refs(over_path), git(ana.store, "rev-parse", "HEAD")
    code, out, err = ana.run("push", "--origin")
    assert (code, "--yes" in err) == (1, True)
    assert "4 entries, including 1 forgotten and 1 session summary" in out
    assert "2 pinned files" in out and "history" in out and "public, that is everyone" in out
    assert (ana.files(), refs(over_path), git(ana.store, "rev-parse", "HEAD")) == before
    assert "--origin" in ana.refused("push")
    announced = ana.memory.push(origin=True).would_send.commits
    assert ana.memory.push(origin=True, yes=True).commits == announced


def test_yes_is_needed_unless_the_ref_exists_and_is_the_saved_remote(ana, over_path):
    ana.ok("push", "--origin")
    bo = founder(over_path, "bo")
    assert "--yes" in bo.refused("push", "--origin")
    assert "--yes" in bo.refused("push", "--remote", f"{over_path.url}#{REF}")
    bo.ok("pull", "--origin")
    bo.ok("push")
    git(over_path.folder, "update-ref", "-d", REF)
    assert "--yes" in bo.refused("push")
    assert REF not in refs(over_path)


def test_an_origin_with_no_memory_creates_no_store(either_client, over_path):
    bo = code_clone(over_path, "bo")
    for flags in ((), ("--dry-run",)):
        assert "no memory yet" in bo.refused("pull", "--origin", *flags)
        assert not bo.store.exists()
    bo.ok("init")
    assert "no memory yet" in bo.ok("pull", "--origin")
    assert "--yes" in bo.refused("push")


def test_a_host_that_refuses_the_ref_gets_the_way_out(either_client, over_git):
    ana = founder(over_git)
    over_git.hook("pre-receive", "echo Only branches and tags, please; exit 1")
    error = ana.run("push", "--origin", "--yes").err
    assert f"refused the update of {REF}" in error and "Only branches and tags" in error
    assert "--remote URL" in error and "amem track" in error


def test_a_store_in_a_subfolder_has_a_ref_of_its_own(ana, over_path):
    bo = code_clone(over_path, "bo")
    for name in ("web/büro app", "web/büro-app"):
        ours = Project(ana.folder / name)
        ours.ok("init")
        ours.remember(f"About {name}")
        ours.ok("push", "--origin", "--yes")
        theirs = Project(bo.folder / name)
        Memory.clone(folder=theirs.folder, origin=True)
        assert theirs.texts() == [f"About {name}"]
    assert sum(name.startswith("refs/amem/") for name in refs(over_path)) == 3


def test_a_relative_origin_works_from_a_linked_worktree(either_client, ana, over_path):
    bo = code_clone(over_path, "bo")
    bo.git("remote", "set-url", "origin", f"../{over_path.folder.name}")
    bo.git("worktree", "add", "-q", "trees/trial")
    Project(bo.folder / "trees/trial").ok("pull", "--origin")
    assert bo.texts() == ["Tides are hourly"]
    assert "already up to date" in bo.ok("push", "--origin")


def test_what_cannot_use_an_origin_is_refused(either_client, project, monkeypatch):
    for verb in ("push", "pull"):
        assert "not in a git repository" in project.refused(verb, "--origin")
        assert "not both" in project.refused(verb, "--origin", "--remote", "elsewhere", code=2)
    with pytest.raises(AmemError, match="Both"):
        project.memory.pull("elsewhere", origin=True)
    project.git("init", "-q")
    assert "no remote named origin" in project.refused("push", "--origin")
    monkeypatch.setattr(Store, "is_personal", True)
    assert "Personal memory" in project.refused("push", "--origin", "--yes")


def test_a_purge_replaces_only_the_memory(either_client, ana, over_path):
    ana.remember("The gate opens with marlinspike")
    ana.ok("push")
    bo = code_clone(over_path, "bo")
    bo.ok("pull", "--origin")
    code = refs(over_path)["refs/heads/main"]
    ana.ok("purge", "--text", "marlinspike", "--yes")
    ana.ok("push", "--after-purge")
    assert "marlinspike" not in git(over_path.folder, "log", "-p", REF)
    assert refs(over_path)["refs/heads/main"] == code
    bo.ok("pull")
    bo.ok("purge", "--yes")
    bo.ok("push")
    assert bo.texts() == ["Tides are hourly"]


def test_a_copy_must_name_the_origin_again(ana, tmp_path):
    assert "remote" not in ana.run("doctor").out.lower()
    copy = Project(shutil.copytree(ana.folder, tmp_path / "copy"))
    assert "Name it once with --origin" in copy.refused("push")
    assert "amem pull --origin" in copy.run("doctor").out
    assert "--yes" in copy.refused("push", "--origin")


def test_another_remote_replaces_the_origin_and_back(ana, tmp_path):
    git(tmp_path, "init", "-q", "--bare", "own.git")
    ana.ok("push", "--remote", tmp_path / "own.git")
    assert "own.git" in ana.ok("pull") and REF not in git(ana.store, "remote", "-v")
    ana.ok("pull", "--origin")
    assert REF in ana.ok("push") and "own.git" not in git(ana.store, "remote", "-v")


def test_the_first_release_finds_no_remote_to_push_to(over_http, tmp_path_factory):
    ana = founder(over_http)
    ana.ok("push", "--origin", "--yes")
    before = refs(over_http)
    older = FirstRelease(ana.folder, tmp_path_factory)
    older.remember("Buoys are green")
    assert "No remote configured" in older.refused("push")
    assert refs(over_http) == before
    ana.ok("push")
