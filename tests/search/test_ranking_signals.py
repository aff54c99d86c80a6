"""Each test has entries that differ in one thing. The one that should win is older, so no tie can put it first."""

import pytest

OLD, NEW = "2025-03-10T10:00", "2025-09-10T10:00"
OTHERS = [{"text": f"unrelated filler {word}"} for word in ("oak", "elm", "ash", "fir", "yew", "box")]


def ranked(project, query, *flags):
    return [entry["id"] for entry in project.json("search", query, *flags)["results"]]


def load_pair(project, older, newer):
    project.load(
        [
            {"id": "older", "text": "cache size is 10", "created": OLD} | older,
            {"id": "newer", "text": "cache size is 20", "created": NEW} | newer,
            *OTHERS,
        ]
    )


def test_the_newer_wins_a_tie(project):
    # The older one is indexed later.
    load_pair(project, {"kind": "pattern"}, {"kind": "decision"})
    assert ranked(project, "cache size") == ["newer", "older"]


@pytest.mark.parametrize(
    ("query", "older", "newer"),
    [
        ("cache size in March 2025", {}, {}),
        ("cache size on 8 March 2025", {}, {}),
        ("Amara's cache size", {"author": "Amara Obi"}, {"author": "chen"}),
        ("cache", {"title": "cache", "text": "size is 10"}, {"title": "size", "text": "cache is 20"}),
        ("cache", {"tags": ["cache"], "text": "size is 10"}, {"tags": ["size"], "text": "cache is 2"}),
        ("cache size", {"importance": "high"}, {}),
        ("cache size", {"importance": "critical"}, {"importance": "high"}),
        ("cache size", {}, {"importance": "low"}),
        ("cache size", {}, {"state": "archived"}),
    ],
    ids=["month", "written later", "author", "title", "tag", "high", "critical", "low", "archived"],
)
def test_a_signal_outweighs_recency(project, query, older, newer):
    load_pair(project, older, newer)
    assert ranked(project, query) == ["older", "newer"]


def test_a_small_word_names_no_author(project):
    load_pair(project, {"author": "The A Team"}, {"author": "chen"})
    assert ranked(project, "what is a size for the cache") == ["newer", "older"]


@pytest.mark.parametrize(
    "query", ["build cache size", "Build cache size", "the cache size of a Build step", "bot cache"]
)
def test_an_ordinary_word_names_no_author(project, query):
    load_pair(project, {"author": "Build Bot"}, {"author": "chen"})
    assert ranked(project, query) == ["newer", "older"]


def test_a_keyword_of_sql_is_no_verb(project):
    project.load([{"id": "join", "text": "Use LEFT JOIN for berths"}, {"id": "leave", "text": "Sam is on leave"}])
    assert ranked(project, "LEFT JOIN") == ["join"]


def test_the_exact_form_of_one_word_does_not_outrank_everything(project):
    policy = {"id": "policy", "title": "Migration policy", "text": "Never edit one that ran", "importance": "critical"}
    project.load([policy, {"id": "birds", "text": "The logo shows migrations of birds"}, *OTHERS])
    assert ranked(project, "migrations") == ["policy", "birds"]


def test_a_date_alone_lists_its_entries(project):
    load_pair(project, {}, {})
    assert ranked(project, "what happened in March 2025") == ["older"]


@pytest.mark.parametrize(
    ("sessions", "is_lifted"),
    [(("s1", "s1"), True), (("s1", "s2"), False), ((None, None), False)],
    ids=["one session", "two sessions", "no session"],
)
def test_neighbours_lend_words_only_within_a_session(project, sessions, is_lifted):
    project.load(
        [
            {"id": "asked", "text": "the gateway stalls", "session": sessions[0], "created": OLD},
            {"id": "reply", "text": "timeout is 10", "session": sessions[1], "created": "2025-03-10T10:01"},
            {"id": "aside", "text": "lunch is late", "session": sessions[0], "created": "2025-03-10T10:02"},
            {"id": "other", "text": "timeout is 20", "created": NEW},
            *OTHERS,
        ]
    )
    found = ranked(project, "gateway timeout")
    assert sorted(found) == ["asked", "other", "reply"]
    assert (found.index("reply") < found.index("other")) == is_lifted


def test_a_typo_in_a_rare_word_is_corrected_and_reported(project):
    project.load([{"id": "wanted", "text": "restart zookeeper first"}, *OTHERS])
    for typo in ("zookeepre", "zookeeeper", "zokeeper", "zookeaper"):
        assert ranked(project, typo) == ["wanted"]
    assert 'looked for "zookeeper"' in project.run("search", "zokeeper").err
    assert ranked(project, "zokeeper", "--mode", "or") == []


def test_a_word_that_is_not_a_typo_is_left_alone(project):
    texts = {"form": "the form", "trial": "a trial", "trail": "a trail", "margin": "the margin"}
    project.load([{"id": name, "text": text, "author": "Martin"} for name, text in texts.items()])
    project.load([{"id": "builds", "text": "build disks"}, {"id": "buit", "text": "buit"}])
    for query, wanted in {"fomr": [], "trial": ["trial"], "Martin": [], "built": ["builds"]}.items():
        assert (ranked(project, query), project.run("search", query).err) == (wanted, "")


def test_irregular_verbs_match_both_ways(project):
    project.load([{"id": "past", "text": "We froze the schema"}, {"id": "present", "text": "Catch errors early"}])
    assert ranked(project, "what did we freeze", "--mode", "and") == ["past"]
    assert ranked(project, "caught") == ["present"]


def test_pages_join_up_to_the_whole_ranking(project):
    """The store has more matches than are ranked with every signal, and many ties."""
    project.load(
        {"text": f"cache {'size ' * (n % 3)}note {n}", "session": f"s{n // 9}", "importance": "lnh"[n % 3]}
        for n in range(190)
    )
    whole = ranked(project, "cache size", "--limit", 500)
    pages = [ranked(project, "cache size", "--limit", 40, "--skip", skip) for skip in range(0, 200, 40)]
    assert [name for page in pages for name in page] == whole
    assert len(set(whole)) == 190


@pytest.mark.parametrize("date", ["6 May 2020", "2020-05", "2020-05-06", "what changed in May 2020"])
def test_the_words_of_a_date_do_not_hide_its_entries(project, date):
    project.load(
        [
            {"id": "then", "text": "Moved the queue", "created": "2020-05-06T10:00:00Z"},
            {"id": "other", "text": "We took 6 in 2020", "created": "2021-01-01T10:00:00Z"},
        ]
    )
    assert ranked(project, date) == ["then"]


def test_a_date_also_finds_where_it_is_spelt_out(project):
    project.load([{"id": "said", "text": "The licence ends on 2020-05-06"}])
    assert ranked(project, "2020-05-06") == ["said"]


def test_a_technology_is_found_by_its_other_names(project):
    project.load([{"id": "base", "text": "Chose Postgres"}, {"id": "runs", "text": "We go by Kubernetes"}])
    assert [ranked(project, name) for name in ("postgresql", "k8s", "golang")] == [["base"], ["runs"], []]


def test_a_short_word_is_not_corrected_into_another(project):
    project.remember("Brotli decoding is optional")
    assert ranked(project, "decide") == []


def test_a_word_that_only_a_hidden_entry_has_does_not_hide_the_entries_of_a_date(project):
    project.load([{"id": "then", "text": "Moved the queue", "created": "2020-05-06T10:00:00Z"}])
    project.ok("forget", project.remember("The pier was dredged"))
    assert ranked(project, "dredged in May 2020") == ["then"]
