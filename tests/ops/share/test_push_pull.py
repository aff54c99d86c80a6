"""`push` and `pull`, with a remote in a folder."""

import pytest

from agent_mem.store.remote import transfer
from tests.harness import Project, git, needs_shared
from tests.ops.revise.life_cycle import unpack_npm_store
from tests.ops.share.team import Team, active_branch, branch_states, every_entry, settle


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


@pytest.fixture
def pair(team):
    return team.founder("ana"), team.clone("bo")


@pytest.mark.parametrize("branch", ["main", "master"])
def test_memory_travels_and_the_pull_says_from_whom(tmp_path, branch, monkeypatch):
    team = Team(tmp_path, branch)
    ana, bo = team.founder("ana"), team.clone("bo")
    monkeypatch.setenv("AMEM_AUTHOR", "Ana")
    ana.remember("Tides are hourly")
    assert f"PUSHED: .context/ → {team.remote}" in ana.ok("push")
    assert "1 new, 0 changed, 0 forgotten; new ones by Ana (1)" in bo.ok("pull")
    assert every_entry(bo) == every_entry(ana)
    assert "Already up to date" in bo.ok("pull")
    assert "already up to date" in bo.ok("push")
    assert git(team.remote, "branch", "--format=%(refname:short)") == branch
    git(team.remote, "fsck", "--strict")
    bo.assert_history_is_clean()


def test_no_remote_or_a_wrong_one_changes_nothing(project, team):
    project.remember("Pending")
    for verb in ("push", "pull"):
        assert f"{verb.title()} failed" in project.refused(verb, "--remote", team.folder / "nowhere")
        assert "No remote configured" in project.refused(verb)
    newcomer = Project(team.folder / "newcomer")
    assert "Clone failed" in newcomer.refused("pull", team.folder / "nowhere")
    assert not newcomer.store.exists()


def test_an_empty_remote_can_be_cloned_and_pulled(team):
    first, second = team.clone("first"), team.outsider("second")
    second.remember("Pending")
    second.ok("pull", "--remote", team.remote)
    second.assert_history_is_clean()
    settle(first, second)
    assert first.texts() == ["Pending"]


def test_a_project_below_another_store_gets_its_own_clone(project, team):
    ana = team.founder()
    ana.remember("Of the inner project")
    ana.ok("push")
    inner = Project(project.folder / "inner")
    inner.git("init", "-q")
    inner.ok("pull", "--remote", team.remote)
    assert (inner.texts(), project.texts()) == (["Of the inner project"], [])
    assert inner.git("status", "--porcelain") == "?? .gitignore"


def test_a_linked_worktree_pulls_into_the_shared_store(git_project, team):
    team.founder().remember("Unpushed")
    git_project.git("worktree", "add", "-q", "nested")
    nested = Project(git_project.folder / "nested")
    nested.ok("pull", "--remote", team.remote)
    assert not nested.store.exists()
    assert "PUSHED" in git_project.ok("push")


def test_forgotten_stays_forgotten_beside_a_new_line(pair):
    ana, bo = pair
    gone = ana.remember("X")
    settle(ana, bo)
    ana.ok("forget", gone)
    bo.remember("Y")
    settle(ana, bo)
    assert ana.texts() == bo.texts() == ["Y"]


def test_a_push_that_loses_a_race_merges_and_tries_again(pair, monkeypatch):
    ana, bo = pair
    ana.remember("From Ana")
    bo.remember("From Bo")
    send = transfer.send

    def after_bo(*arguments):
        monkeypatch.setattr(transfer, "send", send)
        bo.memory.push()
        return send(*arguments)

    monkeypatch.setattr(transfer, "send", after_bo)
    assert "Merged from the remote first" in ana.ok("push")
    bo.ok("pull")
    assert bo.texts() == ["From Ana", "From Bo"]


def test_a_remote_forced_to_unrelated_or_older_history_loses_and_revives_nothing(team, pair):
    ana, _ = pair
    gone = ana.remember("Forgotten")
    ana.ok("push")
    older = team.tip
    ana.remember("Ours")
    ana.ok("forget", gone)
    ana.ok("push")
    git(team.remote, "update-ref", "HEAD", older)
    ana.ok("pull")
    assert ana.texts() == ["Ours"]
    stranger = team.outsider("stranger")
    stranger.remember("Theirs")
    stranger.ok("commit")
    git(stranger.store, "push", "--force", team.remote, "HEAD:main")
    settle(ana)
    assert ana.texts() == team.clone("cy").texts() == ["Ours", "Theirs"]


def test_a_reset_of_our_own_history_never_overwrites_the_remote(team, pair):
    ana, bo = pair
    bo.remember("From Bo")
    settle(bo, ana)
    before = team.tip
    git(ana.store, "reset", "--hard", "HEAD~1")
    ana.remember("From Ana")
    ana.ok("push")
    git(team.remote, "merge-base", "--is-ancestor", before, "HEAD")
    assert team.clone("cy").texts() == ["From Ana", "From Bo"]


def test_a_file_removed_with_plain_git_deletes_no_entry(team, pair):
    ana, bo = pair
    ana.remember("Stays")
    settle(ana, bo)
    git(bo.store, "rm", "-q", "memory/notes.md")
    git(bo.store, "commit", "-qm", "Tidy")
    git(bo.store, "push", team.remote, "HEAD:main")
    ana.ok("pull")
    assert ana.texts() == ["Stays"]


def test_settings_merge_by_key_and_ours_win_a_tie(pair):
    ana, bo = pair
    for project, key, value in (
        (ana, "compact.retain_days", 3),
        (ana, "reflection.frequency", 8),
        (bo, "reflection.frequency", 9),
    ):
        project.ok("config", "set", key, value)
    ana.ok("push")
    bo.ok("pull")
    assert all(line in bo.ok("read", "config.yaml") for line in ("retain_days: 3", "frequency: 9"))


def test_branches_travel_but_the_active_one_does_not(pair):
    ana, bo = pair
    ana.ok("branch", "hers")
    ana.remember("On her branch")
    bo.ok("branch", "his")
    settle(ana, bo)
    assert (active_branch(ana), active_branch(bo)) == ("hers", "his")
    for project in pair:
        project.ok("merge", "hers")
    settle(ana, bo)
    assert ana.texts() == bo.texts() == ["On her branch"]
    assert bo.ok("read", "memory/decisions.md").count("Merged branch: hers") == 1


def test_a_deletion_travels_and_spares_what_was_added_meanwhile(pair):
    ana, bo = pair
    for name in ("done", "busy"):
        ana.ok("branch", name, "--no-switch")
        ana.remember("--branch", name, f"On {name}")
    settle(ana, bo)
    for name in ("done", "busy"):
        ana.ok("branch", "--delete", name)
    bo.remember("--branch", "busy", "Added meanwhile")
    settle(ana, bo)
    for project in pair:
        assert "done" not in branch_states(project)
        assert "Added meanwhile" in project.texts("--branch", "busy")
    assert every_entry(ana) == every_entry(bo)


def test_an_undo_travels_and_never_takes_a_teammates_change(team, pair):
    ana, bo = pair
    ana.ok("branch", "x")
    ana.remember("Merged too soon")
    ana.ok("merge", "x")
    settle(ana, bo)
    for project in (bo, team.clone("cy")):
        assert "Nothing to undo" in project.ok("undo")
    ana.ok("undo")
    settle(ana, bo)
    assert (bo.texts(), bo.texts("--branch", "x")) == ([], ["Merged too soon"])


def test_a_secret_in_any_unsent_commit_stops_the_push(team):
    ana, secret = team.founder(), "hunter" + "2x9Qz7"
    before = team.tip
    for text in (f"Run PGPASSWORD={secret} psql\n", "Run psql\n"):
        ana.write(".context/memory/howto.md", text)
        ana.ok("commit")
        error = ana.refused("push")
        assert "holds a secret" in error
        assert secret not in error
    assert team.tip == before
    ana.ok("purge", "--text", secret, "--yes")
    ana.ok("push")
    assert team.tip != before


def test_a_hostile_tree_is_refused_whole(team):
    ana, newcomer = team.founder(), Project(team.folder / "newcomer")
    start, git_config = team.tip, (ana.store / ".git/config").read_bytes()
    paths = ("../out.md", ".git/config", ".GIT/hooks/x", ".local/sharing.json", "a/.git/config", "a\\..\\..\\b", "C:/x")
    for path, mode in (*((path, "100644") for path in paths), ("link", "120000")):
        team.commit_file(path, b"/tmp", mode)
        for project in (ana, newcomer):
            assert "Invalid path" in project.refused("pull", "--remote", team.remote), path
        git(team.remote, "update-ref", "HEAD", start)
    assert not newcomer.store.exists()
    assert (ana.store / ".git/config").read_bytes() == git_config


def test_a_tree_of_billions_of_paths_is_refused(team):
    ana, tree = team.founder(), team.add_tree([])
    for _ in range(12):
        tree = team.add_tree([("40000", str(digit), tree) for digit in range(10)])
    team.commit_item("40000", "deep", tree)
    assert "files and folders" in ana.refused("pull")


def test_a_pull_does_not_write_through_a_link_of_ours(team):
    ana, outside = team.founder(), team.folder / "outside"
    outside.mkdir()
    (ana.store / "linked").symlink_to(outside)
    team.commit_file("linked/x.md", b"Planted\n")
    assert "symbolic link" in ana.refused("pull")
    assert not list(outside.iterdir())


def test_odd_files_arrive_as_plain_data_but_unusable_settings_do_not(team):
    ana = team.founder()
    team.commit_file("memory/latin.md", b"caf\xe9\n")
    team.commit_file("run.sh", b"echo\n", "100755")
    ana.ok("pull")
    assert (ana.store / "memory/latin.md").read_bytes() == b"caf\xe9\n"
    assert not (ana.store / "run.sh").stat().st_mode & 0o111
    for settings in (b"a: [unclosed\n", b"format: 99\n"):
        team.commit_file("config.yaml", settings)
        assert "settings cannot be used" in ana.refused("pull")


def test_a_repository_of_code_is_no_remote(project, team):
    code = Project(team.folder / "code")
    code.git("init", "-q")
    code.write("app.py", "pass\n")
    code.git("add", ".")
    code.git("commit", "-qm", "Start")
    code.git("push", team.remote, "HEAD:main")
    for verb in ("push", "pull"):
        assert "other than a store" in project.refused(verb, "--remote", team.remote)


@needs_shared
def test_two_copies_of_an_npm_store_meet_without_doubles(team):
    ana, bo = (unpack_npm_store(Project(team.folder / name)) for name in ("ana", "bo"))
    for project in (ana, bo):
        project.ok("merge", "try-sse")
    expected = ana.texts()
    bo.ok("compact", "--hard")
    for project in (ana, bo):
        project.ok("push", "--remote", team.remote)
    ana.ok("pull")
    assert every_entry(ana) == every_entry(bo)
    on_main = [entry["text"] for entry in ana.entries("--all") if entry["branch"] == "main"]
    assert [on_main.count(text) for text in expected] == [1] * len(expected)
