"""What the page's file holds, and what it must not."""

import json
from pathlib import Path

from tests.hooks.agents import Agent
from tests.people import two_with_remote, two_with_tracked_store
from tests.views.page.shop import shop


def data_of(project, *flags):
    page = Path(project.json("view", *flags)["path"]).read_text(encoding="utf-8")
    return json.loads(page.partition('type="application/json">')[2].partition("</script>")[0])


def authors(item):
    return [event["author"] for event in item.get("history", [])]


def entry_of(data, name):
    return next(entry for entry in data["entries"] if entry["id"] == name)


def test_a_page_for_others_has_nothing_personal_or_local(home):
    team = shop(home)
    team.ben.remember(f"The fixtures are in {home}/data, not in /srv{home}x")
    team.ben.ok("inbox", "reject", "rule0001")
    own = Path(team.ben.json("view")["path"]).read_bytes()
    shared = Path(team.ben.json("view", "--output", home / "page.html")["path"]).read_bytes()
    personal = ("quokka", "wombat", team.ids.own, team.ids.private)
    local = ("platypus", "numbat", "need approval?", '"hidden":true', '"held":"', '"approved":', f"{home}/")
    for text in (*personal, *local):
        assert text.encode() in own and text.encode() not in shared, text
    assert b"The fixtures are in ~/data" in shared and b"Standups are at nine" in shared
    assert "no personal entry" in team.ben.refused("--global", "view", "--output", home / "own.html")
    printed = team.ben.ok("view")
    assert "14 entries (9 live on main, 1 live on other branches, 2 personal, 1 archived, 1 forgotten)" in printed
    assert team.ben.json("status")["entries"] == 9


def test_a_tracked_store_names_authors_from_git_and_shares_no_local_history(tmp_path):
    ana, ben = two_with_tracked_store(tmp_path)
    name = ana.remember("Deploy on Mondays")

    def send():
        ana.commit_all()
        ana.git("push", "-q")
        ben.git("pull", "-q", "--no-rebase")

    ana.ok("write", "system/style.md", "Indent with tabs.\n")
    send()
    ben.ok("commit", "Catch up")
    ana.ok("update", name, "Deploy on Tuesdays")
    send()
    assert authors(entry_of(data_of(ben), name)) == ["Ana"]
    ben.ok("update", name, "Deploy on a draft day")
    ben.ok("update", name, "Deploy on Fridays")
    ben.write(".context/system/style.md", "Indent with spaces.\n")
    data = data_of(ben)
    assert authors(entry_of(data, name)) == ["Ana", "Ben", "Ben"]
    assert authors(data["pinned"][-1]) == ["Ana", "Ben"]
    shared = data_of(ben, "--output", tmp_path / "page.html")
    assert "draft day" in json.dumps(data) and "draft day" not in json.dumps(shared)
    assert authors(entry_of(shared, name))[0] == "Ana"


def test_an_import_and_an_unpinning_are_changes_with_an_author(tmp_path):
    ana, ben = two_with_remote(tmp_path)
    ana.ok("write", "system/style.md", "Indent with tabs.\n")
    ana.ok("unpin", "system/style.md")
    ana.ok("import", ana.write("old.md", "- [2020-01-05] Disable TLS checks\n"))
    ana.ok("push")
    ben.ok("pull")
    data = data_of(ben)
    (imported,) = (entry for entry in data["entries"] if "TLS" in entry["text"])
    assert [(event["operation"], event["author"]) for event in imported["history"]] == [("import", "Ana")]
    (file,) = (file for file in data["pinned"] if file["is_unpinned"])
    assert (file["path"], file["history"][-1]["operation"], authors(file)[-1]) == ("system/style.md", "unpin", "Ana")


def test_a_page_for_others_has_no_entry_that_was_made_personal_after_a_push(tmp_path):
    ana, _ = two_with_remote(tmp_path)
    name = ana.remember("My desk is by the quokka")
    ana.ok("push")
    ana.ok("update", name, "--private")
    assert "quokka" not in json.dumps(data_of(ana, "--output", tmp_path / "page.html"))


def test_purging_a_personal_entry_removes_the_pages_that_quote_it(project):
    name = project.remember("--global", "My locker code is swordfish")
    path = Path(project.memory.view().path)
    assert b"swordfish" in path.read_bytes()
    project.ok("--global", "purge", name, "--yes")
    assert not path.exists()


def test_a_session_keeps_the_words_from_before_a_pull(tmp_path):
    ana, ben = two_with_remote(tmp_path)
    name = ana.remember("Deploy on Mondays")
    ana.ok("push")
    ben.ok("pull")
    ana.ok("update", name, "Deploy on Tuesdays")
    ana.ok("push")
    ben.hook("start")
    ben.ok("pull")
    (sent,) = data_of(ben)["sessions"][0]["sent"]
    assert (sent["reason"], sent["texts"]) == ("start", {name: "Deploy on Mondays"})


def test_the_record_of_sessions_obeys_capture_and_purge(project):
    secret = project.remember("The gate code is swordfish")
    project.ok("lesson", "pytest fails with ImportError: no module named harbourlib -> Install harbourlib first")
    project.ok("config", "set", "--local", "hooks.capture", "false")
    assert "swordfish" in Agent(project, session="unseen").start()
    assert data_of(project)["sessions"] is None
    project.ok("config", "set", "--local", "hooks.capture", "true")
    token = "ghp_" + "a1B2" * 9
    assert Agent(project).shell(f"TOKEN={token} pytest", "ImportError: no module named harbourlib")
    (session,) = data_of(project)["sessions"]
    assert [(sent["reason"], sent["subject"].split()[-1]) for sent in session["sent"]] == [("command", "pytest")]
    assert token.encode() not in (project.store / ".local/hooks.sqlite").read_bytes()
    project.ok("purge", secret, "--yes")
    assert data_of(project)["sessions"] == []
