import re


def test_the_shorthand_splits_at_the_first_arrow(project):
    assert project.ok("lesson", "a -> b -> c", "--tags", "x, y").startswith("LESSON → .context/memory/lessons.md")
    text = project.ok("read", "memory/lessons.md")
    assert "# Lessons Learned\n" in text
    assert re.search(r"\n### \[\d{4}-\d\d-\d\d \d\d:\d\d\] a — b -> c <!--", text)
    assert "\n**Problem:** a\n**Resolution:** b -> c\n**Tags:** x, y\n" in text


def test_an_arrow_in_code_is_not_the_split(project):
    entry = project.json("lesson", "node->next is null -> check it first")
    assert (entry["problem"], entry["resolution"]) == ("node->next is null", "check it first")


def test_the_title_is_given_or_is_the_problem(project):
    assert project.json("lesson", "Hangs", "--problem", "p", "--resolution", "r")["title"] == "Hangs"
    assert project.json("lesson", "--problem", "Tests hang", "--resolution", "r")["title"] == "Tests hang"


def test_fields_span_lines_and_are_searched(project):
    problem, resolution = "It hangs\n**Resolution:** not yet", "Close the pool\n\n### [2026-01-01 10:00] later"
    project.ok("lesson", "--problem", problem, "--resolution", resolution)
    (entry,) = project.json("search", "pool")["results"]
    assert (entry["kind"], entry["problem"], entry["resolution"]) == ("lesson", problem, resolution)


def test_the_same_lesson_is_saved_once(project):
    assert project.json("lesson", "a -> b")["id"] == project.json("lesson", "-", stdin="a -> b\n")["id"]
    assert len(project.entries()) == 1


def test_on_a_branch_it_goes_to_the_branch(project):
    project.write(".context/branches/try/purpose.md", "# Branch: try\n")
    out = project.ok("--branch", "try", "lesson", "a -> b")
    assert out.startswith("LESSON [branch: try] → .context/branches/try/memory/lessons.md")
    assert project.entries() == []


def test_a_missing_side_is_exit_1(project):
    for arguments in ([], ["no arrow"], ["a ->"], ["-> b"], ["--problem", "p"], ["--problem=", "--resolution=r"]):
        assert "Usage" in project.refused("lesson", *arguments)


def test_a_second_arrow_gets_a_warning(project):
    assert "--problem" in project.run("lesson", "Upgrade 1.26 -> 2.0 broke ciphers -> pin botocore").err
    assert project.run("lesson", "It crashes -> check p->next").err == ""
