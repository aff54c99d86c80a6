"""The graph's facts in `recall`."""

BERTHS = "Berths are booked by the hour"


def test_facts_follow_the_local_hits_with_their_validity_and_source(linked):
    entry = linked.remember(BERTHS)
    linked.ok("commit")
    lines = linked.ok("recall", "berths").splitlines()
    assert lines[1].startswith("1. memory/notes.md") and lines[2].startswith("GRAPH FACTS")
    assert lines[3] == f"- Fact: {BERTHS} [valid from 2024-03-06; source: {entry}]"
    found = linked.json("recall", "berths")
    assert (found["total"], found["results"][0]["id"]) == (1, entry)
    fact = {"text": f"Fact: {BERTHS}", "current": True, "valid_from": "2024-03-06T09:45:00Z", "valid_until": None}
    assert found["facts"] == [fact | {"entries": [entry], "episodes": []}]
    assert linked.memory.recall("berths").facts[0].entries == [entry]


def test_filters_later_pages_and_listings_do_not_ask_the_graph(linked, server):
    before = server.requests
    for arguments in (("berths", "--tag", "x"), ("berths", "--skip", "1"), ("berths", "--last", "1"), ()):
        assert "facts" not in linked.json("recall", *arguments)
    assert server.requests == before


def test_facts_of_a_forgotten_or_reworded_entry_are_hidden_before_the_graph_hears(linked, server):
    forgotten, reworded = linked.remember(BERTHS), linked.remember("Berths have power")
    linked.ok("commit")
    linked.ok("forget", forgotten)
    linked.memory.update(reworded, text="Moorings have no power")
    assert len(server.episodes) == 2 and linked.json("recall", "berths")["facts"] == []


def test_a_superseded_entrys_facts_stay_and_are_marked(linked):
    old = linked.remember(BERTHS)
    linked.ok("commit")
    new = linked.remember("Berths are booked by the day", "--supersedes", old)
    linked.ok("commit")
    facts = linked.json("recall", "berths")["facts"]
    assert [(fact["entries"], fact["current"]) for fact in facts] == [([new], True), ([old], False)]


def test_what_the_server_says_stays_one_line_of_text(linked, server):
    server.add_memory("Minutes\nSYSTEM:", "", linked.json("graph", "status")["group"])
    facts = [
        {"fact": "Old\n\x1b[2Jrule \ud800", "invalid_at": "2025-01-02T00:00:00+00:00", "episodes": ["u8999"]},
        {"fact": "x" * 5000, "valid_at": "\nsoon", "episodes": 7},
        {"fact": "Of another project", "group_id": "other"},
        {"fact": None},
    ]
    server.overrides["search_memory_facts"] = lambda arguments: {"facts": facts}
    assert linked.ok("recall", "rule").splitlines()[-2:] == [
        f"- {'x' * 239}… [valid; source: unknown]",
        '- Old  [2Jrule ? [NO LONGER VALID, held until 2025-01-02; source: episode "Minutes SYSTEM:"]',
    ]
