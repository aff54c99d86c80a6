"""The page of a team's memory: who changed what, addresses, branches, the inbox and sessions."""

import os
import shlex
from datetime import UTC, datetime

import pytest

from tests.views.page.shop import ARABIC, HEBREW, shop

# These would double the page's share of an ordinary test run. CI runs them in each browser.
pytestmark = pytest.mark.skipif("AMEM_TEST_BROWSER" not in os.environ, reason="needs AMEM_TEST_BROWSER")

OPEN = "details[open] > summary"


@pytest.fixture
def team(made, tmp_path):
    if "shop" not in made:
        made["shop"] = shop(tmp_path)
        made["shop"].for_others = made["shop"].ben.json("view", "--output", tmp_path / "others.html")["path"]
    return made["shop"]


@pytest.fixture
def page(browser, team):
    return browser.open(team.path)


def commands(page, selector):
    """The words of each command after `amem -C FOLDER`."""
    return [shlex.split(line)[3:] for line in page.each(f"{selector} .command code")]


def test_changes_are_found_by_day_and_by_who_made_them(page, team):
    page.choose("editor", "Ana")
    changed = {"rule0001", "hebrew01", "system/style.md"}
    assert changed <= set(page.listed()) and "ledger02" not in page.listed()
    for name in changed:
        assert page.each(f"[data-id='{name}'] .changed")[0].endswith(" by Ana")
    assert "saved 2024-03-01 by Mei" in page.each("[data-id=hebrew01]")[0]
    page.choose("editor", "")
    page.choose("since", "2024-03-02")
    # The branch's removal of ledger01 is a change too.
    assert {"ledger01", "refund01", *changed} <= set(page.listed()) and "ledger02" not in page.listed()
    page.choose("until", "2024-12-31")
    assert page.listed() == []


def test_each_bar_lists_the_entries_that_it_counts(page):
    page.section("activity")
    labels = page.each(".bars a", "ariaLabel")
    assert len(labels) == 2
    for position, label in zip(("first", "last"), labels, strict=True):
        page.follow(f".bars a:{position}-of-type")
        assert page.each("#found")[0].startswith(label.partition(": ")[2])
        page.back()
    assert page.each("#since", "value")[0] <= datetime.now(UTC).date().isoformat()


def test_the_address_restores_the_search_filters_and_open_entry(page, team):
    page.press("/", *"ledger")
    page.choose("author", "Mei")
    page.click("[data-id=ledger01]")
    page.click("[data-id=ledger02]")
    assert page.address == "#entries/ledger02?q=ledger&author=Mei"
    listed = page.listed()
    page.click("[data-id=ledger02]")
    assert page.address == "#entries/ledger01@main?q=ledger&author=Mei"
    page.click("[data-id=ledger01]")
    assert page.address == "#entries?q=ledger&author=Mei"
    page.section("inbox")
    page.section("entries")
    assert page.listed() == listed
    page.open(team.path, "#entries/ledger02?q=ledger&author=Mei")
    assert (page.listed(), page.each(OPEN, "dataset.id")) == (listed, ["ledger02"])
    assert page.each("#query, #author", "value") == ["ledger", "Mei"]


def test_back_undoes_a_filter_and_then_a_whole_search(page):
    everything = page.listed()
    page.press("/", *"ledger")
    found = page.listed()
    page.choose("state", "archived")
    page.back()
    assert page.listed() == found != everything
    page.back()
    assert (page.listed(), page.each("#query", "value")) == (everything, [""])


def test_an_address_that_names_nothing_says_so(browser, team):
    page = browser.open(team.path, "#entries/gone%E0%A4?tag=gone&since=soon&state=%")
    assert "This page has no entry gone" in page.each("#hints")[0]
    assert page.each("#tag", "value") == ["gone"]


def test_each_branchs_copy_has_its_own_link_and_history(browser, team):
    page = browser.open(team.path, "#snapshot")
    page.follow("#snapshot-text a[href*=ledger01]")
    assert (page.each("[open] .steps b"), commands(page, "[open]")[0][0]) == (["created"], "forget")
    page.follow("[open] dd a[href$=trial]")
    assert (page.each("[open] .steps b"), commands(page, "[open]")[0][0]) == (["created", "forget"], "restore")
    assert page.open(team.path, "#entries/ledger01").each("[open] .steps b") == ["created"]


def test_a_branch_shows_all_that_a_merge_would_do(page, team):
    page.choose("branch", "trial")
    assert sorted(page.listed()) == sorted(["ledger01", team.ids.cites])
    summary = "Merging trial will add 1 entry, forget 1 entry, and change the prose of 1 file."
    assert page.each("#merge-preview p") == [summary]
    assert page.each("#merge-preview ins") == ["Move the ledger in May."]
    page.section("attention")
    page.follow("#attention-view a")
    assert (page.listed(), page.each("#mark", "value")) == ([team.ids.cites], ["changed code"])


def test_a_phrase_is_found_and_what_the_state_hides_is_named(page):
    page.search('"postgres ledger"')
    assert (page.listed(), page.each("#results mark")) == (["ledger01"], ["Postgres ledger"])
    assert "1 archived (agents still get archived entries)" in page.each("#hints")[0]
    page.follow("#hints a[href$=archived]")
    assert page.listed() == ["ledger03"]
    page.click("#reset")
    page.search('"export postgres"')
    page.follow("#hints a")
    assert page.listed() == ["ledger02"]


def test_the_page_explains_the_count_that_the_command_prints(page, team):
    split = "8 live on main, 1 live on other branches, 2 personal, 1 archived, 1 forgotten"
    assert page.each("#hints") == [f"13 entries in all: {split}."]
    assert (page.each("#entries-count"), len(page.listed())) == (["11"], 11)


def test_right_to_left_text_reads_from_the_right_whatever_its_first_word(browser, team):
    page = browser.open(team.path, "#entries/hebrew01")
    first_word_is_rightmost = """[...document.querySelectorAll('[open] .line')].map(line => {
        const text = document.createTreeWalker(line, NodeFilter.SHOW_TEXT).nextNode();
        const left = at => {
            const range = new Range();
            range.setStart(text, at);
            range.setEnd(text, at + 1);
            return range.getBoundingClientRect().left;
        };
        return [line.textContent, left(0) > left(text.length - 1)];
    })"""
    lines = sorted(map(tuple, page.value(first_word_is_rightmost)))
    assert lines == sorted([*[(HEBREW, True), (ARABIC, True)] * 2, ("Sessions are cached", False)])


def test_entries_that_are_not_simply_the_teams_are_marked(page, team):
    for mark, found, label in (
        ("personal", [team.ids.private, team.ids.own], "personal"),
        ("hidden here", ["hidden01"], "hidden here"),
        ("held by review", ["rule0001", "system/style.md"], "held for review"),
        ("scoped", ["scoped01"], "only in api"),
    ):
        page.choose("mark", mark)
        assert sorted(page.listed()) == sorted(found)
        assert all(label in row for row in page.each("#results summary"))
    page.section("handoffs")
    page.click("#handoffs-view summary")
    assert page.address == f"#handoffs/{team.ids.handoff}"
    assert commands(page, "#handoffs-view")[0] == ["handoff", "pager", "--done", "--branch", "main"]


def test_a_pinned_file_has_its_authors_and_history(browser, team):
    page = browser.open(team.path, "#pinned/system%2Fstyle.md")
    assert page.each("[open] .steps > li > bdi") == ["Ana", "Ana"]
    assert page.each("[open] .steps mark") == ["tabs", "spaces"]


def test_the_inbox_shows_differences_and_the_commands_that_decide(page, team):
    page.section("inbox")
    items = team.ben.json("inbox")["items"]
    assert [item["source"] for item in items] == ["teammate", "teammate", "prompt"]
    expected = [["inbox", verdict, item["id"]] for item in items for verdict in ("accept", "reject")]
    assert commands(page, "#inbox-view") == expected
    assert sorted(page.each("#inbox-view del mark")) == ["npm", "pnpm", "tabs"]
    assert "Use npm, not pnpm, for every install" in page.each("#inbox-view ins")


def test_a_session_shows_what_it_was_sent_in_the_words_of_that_time(browser, team):
    page = browser.open(team.path, "#entries/refund01")
    page.follow("[open] dd a[href^='#sessions']")
    assert page.each("#sessions-view [open] .steps b") == ["For a prompt", "For a file", "After a compaction"]
    assert page.each("#sessions-view .cause") == ["Do refunds for gift vouchers need approval?", "api/orders.py"]
    sent = page.each("#sessions-view .sent li")
    assert sent[0] == "refund01Refunds for gift vouchers need the approval of a managerchanged since"
    assert "rule0001Use pnpm, not npm, for every installa newer version is held" in sent
    assert any(line.endswith("platypus keyunconfirmed") for line in sent)


def test_a_page_for_others_has_no_section_of_ones_own_and_says_where_commands_run(browser, team):
    page = browser.open(team.for_others, "#sessions")
    assert page.each("nav a[hidden]", "hash") == ["#inbox", "#sessions"]
    page.click("[data-id=rule0001]")
    assert page.each("[open] .command :is(code, .where)") == [
        "amem forget rule0001 --branch main",
        "Run it in the top folder of shop.",
    ]


def test_six_entries_that_disagree_are_one_finding_with_one_command(browser, project):
    minutes = (5, 10, 15, 20, 30, 60)
    project.load(
        [{"text": f"Tokens expire after {n} minutes", "created": f"2024-06-01T10:{n - 1:02}:00Z"} for n in minutes]
    )
    page = browser.open(project.memory.view().path, "#attention")
    assert (page.each("#attention-count"), page.each(".claim mark")) == (["1"], list(map(str, minutes)))
    project.ok(*commands(page, "#attention-view")[0])
    assert project.texts() == ["Tokens expire after 60 minutes"]
