"""`--as-of` asks what was true, and `--known-at` what the store knew."""

import pytest

from tests.ops.revise.life_cycle import OLD_NOTES, found, id_of, old


def test_the_two_timelines_differ_for_a_fact_recorded_late(project):
    project.load([old("aaaa", "port 8080")])
    project.remember("port 9090", "--supersedes", "aaaa", "--valid-from", "2021-06-01")
    for flag, date, texts in [
        ("--as-of", "2019-12-31", []),
        ("--as-of", "2020-01-05", ["port 8080"]),
        ("--as-of", "2021-05-31", ["port 8080"]),
        ("--as-of", "2021-06-01", ["port 9090"]),
        ("--as-of", "2021-06-01T00:00", ["port 9090"]),
        ("--as-of", "2021-06-01T01:00+02:00", ["port 8080"]),
        ("--known-at", "2019-12-31", []),
        ("--known-at", "2022-01-01", ["port 8080"]),
        ("--known-at", "2999-01-01", ["port 9090"]),
    ]:
        assert found(project, "port", flag, date) == texts, (flag, date)


def test_both_together_ask_what_was_believed_then_of_another_day(project):
    project.load([old("aaaa", "port 8080")])
    project.remember("port 9090", "--supersedes", "aaaa", "--valid-from", "2021-06-01")
    assert found(project, "port", "--as-of", "2021-07-01", "--known-at", "2022-01-01") == ["port 8080"]


def test_known_at_gives_the_wording_of_that_time(project):
    project.write(".context/memory/old.md", OLD_NOTES)
    project.ok("update", id_of(project, "Fuel"), "Diesel dock closes at eight")
    assert found(project, "fuel", "--known-at", "2021-01-01") == ["Fuel dock closes at six"]
    assert found(project, "diesel", "--known-at", "2021-01-01") == []
    assert found(project, "dock") == ["Diesel dock closes at eight"]


@pytest.mark.parametrize("flag", ["--as-of", "--known-at"])
def test_a_forgotten_entry_shows_only_before_it_was_forgotten(project, flag):
    project.load([old("aaaa", "port 8080")])
    project.ok("forget", "aaaa")
    assert found(project, "port", flag, "2021-01-01") == ["port 8080"]
    assert found(project, "port", flag, "2999-01-01") == found(project, "port") == []
    assert "not a date" in project.refused("search", "port", flag, "last spring")


def test_moving_a_successors_start_moves_the_end_of_what_it_replaced(project):
    project.load([old("aaaa", "port 8080")])
    name = project.remember("port 9090", "--supersedes", "aaaa", "--valid-from", "2021-06-01")
    project.ok("update", name, "--valid-from", "2022-06-01")
    assert found(project, "port", "--as-of", "2022-01-01") == ["port 8080"]
    project.ok("update", name, "--valid-from", "2020-06-01")
    assert found(project, "port", "--as-of", "2021-01-01") == ["port 9090"]
