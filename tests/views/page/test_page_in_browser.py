import os
import re
import shlex
import socket
import subprocess
from pathlib import Path

import pytest

from tests.harness import Project
from tests.views.page.harbour import harbour

pytestmark = pytest.mark.thorough

HOSTILE = (
    "</script><script>window.broken = 1</script>",
    '<img src="x.png" onerror="window.broken = 1">',
    "<!-- <script> & &lt; ]]> </style> $script ${data} \\u003c",
    "one\u2028two\u2029three \u202eright 日本語 🛥",
    "[link](javascript:window.broken=1) <a href='x.html'>link</a>",
)
SECTIONS = ("entries", "attention", "inbox", "pinned", "handoffs", "sessions", "activity", "snapshot")
FOCUSED = "(node => node.dataset.id ?? node.ariaLabel)(document.activeElement)"


@pytest.fixture
def written(made, tmp_path):
    """The path of the made-up project's page."""
    if "harbour" not in made:
        made["harbour"] = harbour(tmp_path / "harbour").memory.view().path
    return made["harbour"]


@pytest.fixture
def page(browser, written):
    return browser.open(written)


def words_of(line):
    """As a real shell reads them."""
    done = subprocess.run(["sh", "-c", f"printf '%s\\0' {line}"], capture_output=True, encoding="utf-8", check=True)
    return done.stdout.split("\0")[:-1]


def test_search_needs_every_word_whatever_its_case_or_accents(page):
    page.search("TOKENS expire")
    assert page.listed() == ["v7r3k5hb", "t5w1r7na"]
    assert page.each("#results mark") == ["tokens", "expire"] * 2
    for query, found in (("ines staging", "z6g2u9xc"), ("holds.py", "h7q2mw4c"), ("passkeys", "k3f9x2ab")):
        page.search(query)
        assert page.listed() == [found]
    page.search("(.*[")
    assert page.each("#results h2") == ["No entry matches"]
    page.search("not detected")
    assert page.each("#results .kind") == ["pinned"]


def test_filters_narrow_the_list_together(page):
    everything = page.listed()
    for chosen, found in (
        ({"kind": "mistake"}, ["f4j7s2ky"]),
        ({"tag": "deploy"}, ["z6g2u9xc", "p9b3h6vz"]),
        ({"tag": "deploy", "author": "sam", "state": "any"}, ["q8n5e1wd", "p9b3h6vz"]),
        ({"branch": "offline"}, ["w5x1m8gu", "w2h9l4ob"]),
        ({"state": "forgotten"}, ["q8n5e1wd"]),
    ):
        for name, value in chosen.items():
            page.choose(name, value)
        assert page.listed() == found
        assert page.each("#found")[0].startswith(f"{len(found)} entr")
        page.click("#reset")
        assert page.listed() == everything


def test_an_entry_shows_its_origin_history_and_code(page):
    page.click("[data-id=h7q2mw4c]")
    origin = dict(zip(page.each("[open] dt"), page.each("[open] dd"), strict=True))
    expected = {"Saved by": "inès", "Session": "5be1c07a", "Source": "claude-code", "Snapshot": "In the next one"}
    assert expected.items() <= origin.items()
    assert page.each("[open] .steps b") == ["created", "update"]
    assert page.each("[open] del") == ["A berth is held for ten minutes at checkout", "normal"]
    assert page.each("[open] .refs li > *") == ["booking/holds.py:1-1", "changed"]


def test_the_keyboard_alone_finds_and_opens_an_entry(page):
    page.press("/", *"tokens", "ArrowDown")
    assert page.value(FOCUSED) == "v7r3k5hb"
    assert page.value("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    page.press("j", "j", "Enter")
    assert page.each("[open] summary", "dataset.id") == ["t5w1r7na"]
    page.press("Tab", "Tab")
    assert re.fullmatch(r"Copy: amem -C \S+harbour forget t5w1r7na --branch main", page.value(FOCUSED))
    page.press("Escape")
    assert (page.each("[open]"), page.value(FOCUSED)) == ([], "t5w1r7na")
    page.press("k", "ArrowUp", "j", "k")
    assert page.each("#query", "value") == ["jk"]
    page.press("Escape")
    assert len(page.listed()) == 14
    page.section("attention")
    page.press("j", "j")
    assert page.value(FOCUSED) == "Changed code: h7q2mw4c"
    page.press("Enter", "Enter")
    assert page.value("String(getSelection())").endswith("harbour verify --accept h7q2mw4c --branch main")
    page.press("/")
    assert page.value(FOCUSED) == "Search the entries"


def test_the_pictures_account_for_every_entry_and_branch(page):
    page.section("activity")
    # Four of the 15 entries were also changed today.
    assert sum(int(label.split()[1]) for label in page.each(".bars a", "ariaLabel")) == 19
    assert page.each(".lanes b") == ["main", "offline", "try-sse"]
    assert [text.partition(" · ")[0] for text in page.each(".lanes .quiet")[1:]] == [
        "2 entries, 2 to merge",
        "2 entries, merged",
    ]
    assert sorted(page.each(".lanes g", "querySelectorAll('.fork').length")) == [0, 1, 2]


def test_every_control_and_picture_has_a_name(page):
    page.click("[data-id=h7q2mw4c]")
    for section in SECTIONS:
        page.section(section)
        controls = ":is(nav, section:not([hidden])) :is(a, button, input, select, summary, svg)"
        names = page.each(controls, "ariaLabel || (node.labels?.[0] ?? node).textContent.trim()")
        assert len(names) > 4 and all(names)


def test_it_follows_the_colour_scheme_and_fits_a_phone(page, dark_browser, written):
    def brightness(node, colour):
        return page.value(f"Number(getComputedStyle(document.{node}).{colour}.match(/[0-9]+/)[0])")

    ink, paper = ("body", "color"), ("documentElement", "backgroundColor")
    assert brightness(*ink) < 60 and brightness(*paper) > 200
    page = dark_browser.open(written, width=320, scheme="dark")
    page.click("summary")
    assert brightness(*ink) > 200 and brightness(*paper) < 60
    for section in SECTIONS:
        page.section(section)
        assert page.value("document.documentElement.scrollWidth") <= 320


def test_the_policy_stops_a_request_even_from_a_script(browser, project):
    browser.open(project.memory.view().path)
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/"
        refused = browser.value(
            "new Promise(done => { const seen = [];"
            "addEventListener('securitypolicyviolation', event =>"
            "  seen.push(event.effectiveDirective) > 1 && done(seen));"
            f"fetch('{address}').catch(() => {{}}); new Image().src = '{address}' }})"
        )
        assert sorted(refused) == ["connect-src", "img-src"]
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert browser.value("(async () => document.body.innerHTML = '<b>')().catch(error => error.name)") == "TypeError"
    browser.events.clear()


def test_hostile_text_stays_text_and_nothing_is_requested(browser, tmp_path):
    project = Project(tmp_path / "<img src=x> & co")
    project.ok("init")
    project.ok("branch", "side", HOSTILE[1])
    fields = {"author": "<img src=x>", "source": "<img src=x>", "kind": "decision"}
    project.load([{"text": text, "notes": [{"text": text}], **fields} for text in HOSTILE])
    project.load([{"text": f"{HOSTILE[1]} waits {number} seconds"} for number in (5, 9)])
    project.ok("update", project.remember(HOSTILE[0] + " before"), HOSTILE[1] + " after")
    project.ok("write", "system/pinned.md", "\n\n".join(HOSTILE))
    path = project.memory.view().path
    page = browser.open(path)
    page.click("summary")
    assert sorted(page.each(".text")) == project.texts()
    assert HOSTILE[0] + " before" in page.each("del")
    page.search("<img")
    assert set(page.each("mark")) == {"<img"}
    for section in SECTIONS[1:]:
        page.section(section)
    assert page.each(".claim") and HOSTILE[0] in page.each("#snapshot-text")[0]
    assert page.value("document.title") == "<img src=x> & co: memory"
    assert page.each("body :is(img, style, a:not([href^='#']))") == []
    assert (len(page.each("script")), page.value("window.broken"), page.problems()) == (2, None, [])
    # Chromium reports the icon of its own date picker as a request for a data: address.
    assert {url for url in page.requested() if not url.startswith("data:")} <= {Path(path).as_uri()}


def test_the_suggested_commands_settle_everything(browser, tmp_path, monkeypatch):
    project = harbour(tmp_path / "it's $(a) `harbour`")
    other = Project(tmp_path / "other")
    other.ok("init")
    for one, day in ((project, "Monday"), (other, "Friday")):
        one.ok("write", "memory/rota.md", f"# Rota\n\nThe crane is serviced each {day}.\n")
    project.ok("import", other.json("share")["path"])
    project.write(".context/memory/fuel.md", "<<<<<<< HEAD\nDiesel\n=======\nDiesel\n>>>>>>> theirs\n")
    page = browser.open(project.memory.view().path)
    page.section("attention")
    assert set(page.each("#attention-view h2", "firstChild.data")) == {
        "Conflict markers",
        "Likely contradictions",
        "Changed code",
        "Prose that both sides edited",
        "Likely duplicates",
    }
    assert any("Monday" in text and "Friday" in text for text in page.each(".concern pre"))
    monkeypatch.setenv("EDITOR", "edit")
    # They name their branch, so they work from any other.
    project.ok("switch", "offline")
    for program, *arguments in map(words_of, page.each(".command:first-child code")):
        if program == "amem":
            # They name their folder too.
            other.ok(*arguments)
        else:
            assert program == "edit" and os.path.isfile(arguments[0])
            Path(*arguments).write_text("Settled.\n")
    project.ok("switch", "main")
    assert "Access tokens expire after 15 minutes" in project.texts()
    page.open(project.memory.view().path).section("attention")
    assert page.each("#attention-view h2") == ["Nothing needs attention"]


def test_each_copy_of_an_entry_has_the_command_for_its_own_branch(browser, project):
    name = project.remember("Berths are numbered from the shore")
    project.ok("branch", "gone")
    lost = project.remember("Buoys are yellow")
    project.ok("switch", "main")
    project.memory.delete_branch("gone")
    project.ok("branch", "fix/nümbers")
    project.ok("update", name, "Berths are numbered from the sea")
    page = browser.open(project.memory.view().path)
    page.choose("state", "any")
    page.click("summary")
    assert sorted(shlex.split(line)[3:] for line in page.each(".command code")) == [
        ["forget", name, "--branch", "fix/nümbers"],
        ["forget", name, "--branch", "main"],
        ["restore", lost, "--branch", "fix/nümbers"],
    ]
    assert page.each("del") == ["Berths are numbered from the shore"]


def test_the_snapshot_is_the_commands_own_and_leads_to_its_entries(browser, project):
    project.load([{"id": "k3f9x2ab", "text": "Fenders go on the port side ⚓", "created": "2024-03-01T10:00:00Z"}])
    page = browser.open(project.memory.view().path)
    page.section("snapshot")
    shown, printed = page.each("#snapshot-text")[0], project.ok("snapshot")
    assert shown.partition("PINNED")[2] == printed.partition("PINNED")[2] != ""
    assert page.each("#snapshot-size")[0].startswith(f"{len(shown.encode()):,} bytes")
    page.follow("#snapshot-text a")
    assert (page.each("[open] summary", "dataset.id"), page.value(FOCUSED)) == (["k3f9x2ab"], "k3f9x2ab")


def test_a_long_list_is_drawn_a_page_at_a_time(browser, project):
    project.load([{"text": f"Berth {number} is let"} for number in range(120)])
    page = browser.open(project.memory.view().path)
    assert (len(page.listed()), page.each("#found")) == (50, ["120 entries, latest change first"])
    page.each("#results li:last-child summary", "focus()")
    page.press("j")
    assert (len(page.listed()), page.value(FOCUSED)) == (100, page.listed()[50])
    page.click(".more")
    assert (len(set(page.listed())), page.each(".more")) == (120, [])
    last = page.listed()[-1]
    assert page.open(project.store / ".local/review.html", f"#entries/{last}").value(FOCUSED) == last


def test_an_empty_store_says_how_to_start(browser, project):
    page = browser.open(project.memory.view().path)
    assert page.each("#results h2") == ["Nothing is remembered yet"]
    page.press("j", "Enter", "Escape")
    for section in SECTIONS[1:]:
        page.section(section)
    assert page.each("#activity-picture") == ["None yet."]
    assert page.problems() == []


def test_a_tag_is_found_as_it_is_shown(page):
    page.search("#deploy")
    assert page.listed() == ["z6g2u9xc", "p9b3h6vz"]


def test_a_link_to_an_entry_can_be_followed_twice(browser, project):
    old = project.remember("The port is 8080")
    new = project.remember("It moved to 9090", "--supersedes", old)
    page = browser.open(project.memory.view().path)
    page.click(f"[data-id='{new}']")
    for _ in range(2):
        page.follow(f"[open] dd a[href$='{old}']")
        assert page.each("[open] > summary", "dataset.id") == [old]
        page.back()
        assert page.each("[open] > summary", "dataset.id") == [new]
