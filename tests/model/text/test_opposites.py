"""`remember` and `reflect` name entries of which one asks for what the other rules out."""

import pytest

from agent_mem.model.text.opposites import stance_of

AGAINST = "No ternary expressions: the guide asks for plain if statements"
FOR = "Prefer ternary expressions for short assignments"


@pytest.mark.parametrize(
    ("one", "other", "are_opposite"),
    [
        (AGAINST, FOR, True),
        ("Don't use default exports; they break renames", "Always use a default export in pages", True),
        ("Use httpx instead of requests", "We use requests for all calls to the bank", True),
        ("Prefer tabs over spaces", "Use spaces, four of them", True),
        ("Commit the lock file, since CI needs it", "Never commit lock files: they cause conflicts", True),
        ("Class components are banned here", "Use class components for error boundaries", True),
        ("CliRunner is thread safe", "CliRunner is not thread safe, as it swaps the streams", True),
        ("Never run tests with unittest", "Run tests with pytest", False),
        ("Use pnpm, never npm", "Do not use npm", False),
        (AGAINST, "Avoid ternary expressions", False),
        (FOR, "No lambda expressions in handlers", False),
        ("Never log tokens", "Always log the request id", False),
        ("The cache is not shared between workers", "Use the cache for prices", False),
    ],
)
def test_stances(one, other, are_opposite):
    assert stance_of(one).opposes(stance_of(other)) == stance_of(other).opposes(stance_of(one)) == are_opposite


def test_a_pair_is_named_until_a_reflection_dismisses_it(project):
    first = project.remember(AGAINST)
    saved = project.ok("remember", FOR)
    assert f'Likely opposite: "{AGAINST}" [{first} ' in saved
    (pair,) = project.json("reflect")["contradictions"]["shown"]
    second = pair["newer"]["id"]
    assert "two entries" in project.ok("reflect", "save", f"## Not Contradictions\n- {first}: fine")
    assert "POSSIBLE CONTRADICTIONS (1)" in project.ok("reflect")
    project.ok("reflect", "save", f"## Not Contradictions\n- {first} {second}: one is for tests")
    project.ok("compact", "--hard")
    project.ok("restore", first)
    project.ok("restore", second)
    assert project.json("reflect")["contradictions"]["total"] == 0
    assert project.json("reflect", "defrag", "--dry-run")["contradictions"]["total"] == 0
