import pytest


def ids(entries):
    return [entry["id"] for entry in entries]


@pytest.fixture
def stocked(project):
    project.load(
        [
            {"id": "vital", "text": "never flush Redis", "importance": "critical", "created": "2025-01-01"},
            {"id": "older", "text": "Redis holds the tokens", "tags": ["auth"], "created": "2025-02-01"},
            {"id": "newer", "text": "run Redis in Docker", "tags": ["auth"], "created": "2025-03-01"},
            {"id": "learnt", "kind": "lesson", "text": "full", "problem": "Redis filled up", "resolution": "expire"},
            {"id": "shelved", "text": "Redis was slow", "state": "archived"},
            {"id": "gone", "text": "Redis feeds Kafka", "state": "forgotten"},
        ]
    )
    return project


def test_entities_counts_live_entries(stocked):
    assert stocked.ok("entities") == "ENTITIES (3)\n- redis (4)\n- auth (2)\n- docker (1)\n"
    assert stocked.json("entities", "--limit", 1) == {"entities": [{"name": "redis", "entries": 4}], "total": 3}
    assert "... and 2 more" in stocked.ok("entities", "-n", 1)


def test_an_empty_store(project):
    assert "None yet" in project.ok("entities")
    assert "a search found nothing" in project.ok("get", "redis")


def test_entity_has_its_entries_and_what_occurs_with_it(stocked):
    found = stocked.json("entity", "#REDIS")
    assert (ids(found["results"]), found["total"]) == (["vital", "learnt", "newer", "older"], 4)
    assert stocked.ok("entity", "redis", "-n", 1).splitlines()[2:] == [
        "... and 3 more (raise --limit)",
        "Occurs with: auth (2), docker (1)",
    ]


def test_an_unknown_entity_is_refused_with_the_nearest(stocked):
    assert "Did you mean 'docker'?" in stocked.refused("entity", "dokcer")
    assert "not found" in stocked.refused("entity", "kafka")
    assert "empty" in stocked.refused("entity", "#")
    assert "empty" in stocked.refused("get", " ")


def test_get_keeps_lessons_apart_and_the_archive_last(stocked):
    found = stocked.json("get", "Redis")
    assert (ids(found["results"]), ids(found["lessons"])) == (["vital", "newer", "older", "shelved"], ["learnt"])
    lines = stocked.ok("get", "redis", "-n", 1).splitlines()
    assert lines[::2] == ["TOPIC: redis (5 entries)", "LESSONS:", "... and 3 more (raise --limit)"]


def test_get_falls_back_to_a_search(stocked):
    found = stocked.json("get", "token", "expiring")
    assert (ids(found["results"]), ids(found["lessons"]), found["searched"]) == (["older"], ["learnt"], True)


def test_a_branch_has_its_own_view(stocked):
    stocked.ok("branch", "trial")
    stocked.ok("--branch", "trial", "forget", "newer")
    stocked.ok("--branch", "trial", "remember", "Redis behind Nginx")
    for branch, related in {"trial": [("auth", 1), ("nginx", 1)], "main": [("auth", 2), ("docker", 1)]}.items():
        memory = stocked.memory.open(stocked.folder, branch=branch)
        assert memory.entity("redis").related == related
        assert memory.entities().entities == [("redis", 4), *related]
        assert memory.get("auth").total == related[0][1]
