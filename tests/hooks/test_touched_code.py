"""What the tool hook sends for the lines, names and failures of one call."""

import pytest

from agent_mem import Memory
from tests.hooks.agents import SETTINGS, Agent, failures

CODE = "".join(
    f"def price_of_berth_{n}(nights):\n    rate = lookup({n})\n    return rate * nights + {n}\n\n" for n in range(13)
)
NOTICE = "amem: the lines cited by "


def save(project, text, *refs):
    return Memory.open(project.folder).remember(text, refs=refs).id


def write(project, text, path="src/prices.py"):
    (project.folder / path).parent.mkdir(exist_ok=True)
    (project.folder / path).write_bytes(text.encode())


@pytest.fixture
def cited(project):
    """The ids of thirteen notes, one on each function of a file."""
    write(project, CODE)
    yield [save(project, f"Fact {n}", f"src/prices.py:{4 * n + 1}-{4 * n + 3}") for n in range(13)]
    assert failures(project) == ""


def test_the_note_on_the_lines_that_are_read_comes_first_even_after_they_moved(project, cited):
    write(project, "import os\n" * 20 + CODE)
    for client in SETTINGS:
        assert cited[1] in Agent(project, client, client).read("src/prices.py", 25, 27).split("\n")[1], client


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_edit_brings_the_note_on_its_lines_first_and_asks_once_to_check_it(project, cited, line_end):
    write(project, CODE.replace("lookup(2)", "guess(2)").replace("\n", line_end))
    for client in SETTINGS:
        agent = Agent(project, client, client)
        lines = agent.edit("src/prices.py", new="rate = guess(2)").split("\n")
        assert cited[2] in lines[1], client
        assert lines[-1].startswith(f"{NOTICE}{cited[2]} have changed"), client
        assert NOTICE not in agent.edit("src/prices.py", new="rate = guess(2)")


def test_a_note_that_was_sent_before_the_edit_is_named_but_not_repeated(project, cited):
    agent = Agent(project)
    assert "Fact 2" in agent.read("src/prices.py", 9, 11)
    write(project, CODE.replace("lookup(2)", "guess(2)"))
    assert NOTICE not in agent.edit("src/prices.py", new="rate = lookup(7)")
    reply = agent.edit("src/prices.py", new="rate = guess(2)")
    assert f"{NOTICE}{cited[2]} " in reply
    assert "Fact 2" not in reply


@pytest.mark.parametrize(
    ("text", "is_sent"),
    [
        ("`price_of_berth_3` rounds down", True),
        ("prices.py is generated", True),
        ("See src/prices.py:12.", True),
        ("The price of berth 3 is secret", False),
        ("price_of_berth_30 rounds down", False),
        ("tests/prices.py is generated", False),
    ],
)
def test_a_note_that_names_the_code_needs_no_ref(project, text, is_sent):
    write(project, CODE)
    project.load([{"text": text}])
    assert (text in Agent(project).shell("cat src/prices.py")) == is_sent


def test_a_name_counts_only_at_the_lines_that_are_touched(project):
    write(project, CODE)
    project.load([{"text": "price_of_berth_3 rounds down"}])
    agent = Agent(project)
    assert agent.edit("src/prices.py", new="lookup(4)") == ""
    assert "rounds down" in agent.edit("src/prices.py", new="lookup(3)")


def test_a_failure_that_a_pipe_hides_brings_its_lesson(project):
    project.load([{"text": "Connection refused on port 5432: start the database", "kind": "mistake"}])
    error = "FAILED test_db.py - OSError: connection refused on port 5432"
    for client in SETTINGS:
        assert "start the database" in Agent(project, client, client).shell("pytest 2>&1 | tail", output=error), client
    agent = Agent(project, session="other")
    assert agent.shell("grep -r refused docs | head", output=error) == ""
    assert agent.shell("pytest", output=error) == ""


def test_notes_on_distant_lines_of_the_file_are_not_sent(project, cited):
    write(project, CODE + "\n".join(f"# remark {n}" for n in range(300)))
    assert Agent(project).read("src/prices.py", 200, 220) == ""


def test_an_edit_by_sed_asks_to_check_the_note_too(project, cited):
    write(project, CODE.replace("lookup(2)", "guess(2)"))
    assert f"{NOTICE}{cited[2]} " in Agent(project).shell("sed -i 's/lookup(2)/guess(2)/' src/prices.py")
