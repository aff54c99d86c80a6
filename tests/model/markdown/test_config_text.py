"""Editing `config.yaml` keeps its other bytes, and broken YAML is refused with its line number."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_mem.errors import AmemError
from agent_mem.model.markdown.config_text import read_values, with_values
from tests.model.strategies import texts

CONFIG = "# Ours\nauto_commit: false # for now\n\nreflection:\n  # Why\n  trigger: 'manual'\nunknown: [1, 2]\n"
YAML_FRAGMENTS = ("a", ": ", "\n", "  ", "- ", *"[]{}'\"#?|\t\0", "&x ", "*x", "<<", "---", "2026-13-45", "%YAML 1.9")
YAML_TAGS = ("!!int ", "!!bool ", "!!float ", "!!timestamp ", "!!binary ", "!!set ", "!!omap ", "!x ")


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_setting_a_value_changes_no_other_byte(start, newline):
    text = start + CONFIG.replace("\n", newline)
    assert with_values(text, {"reflection.trigger": "auto"}) == text.replace("manual", "auto")


@pytest.mark.parametrize("text", ["", "# Only this", "# Use {braces}\n", "{}\n", "---\n# c\n", "# c\nnull\n", "a: 1"])
def test_adding_the_first_setting_keeps_the_comments(text):
    written = with_values(text, {"a.b": 2})
    assert read_values(written) == {"a.b": 2}
    assert [line for line in written.splitlines() if "#" in line] == [line for line in text.splitlines() if "#" in line]


@settings(max_examples=30)
@given(
    texts | st.sampled_from(("no", "null", "1e3", "0o7", "*x", "a: b", "2026-03-06")) | st.integers() | st.booleans()
)
def test_any_value_reads_back(value):
    assert read_values(with_values(CONFIG, {"new.key": value})) == read_values(CONFIG) | {"new.key": value}


@settings(max_examples=80)
@given(st.lists(st.sampled_from(YAML_FRAGMENTS + YAML_TAGS), max_size=8).map("".join))
def test_any_text_is_read_or_refused_with_its_line(text):
    try:
        assert isinstance(read_values(text), dict)
    except AmemError as error:
        assert "config.yaml, line " in str(error)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("a: 1\n\tb: 2\n", 2),
        ("a: 1\nb: 2\na: 3\n", 3),
        ("a: &x 1\nb: *x\n", 2),
        ("a: 1\nb: \0\n", 2),
        ("- a\n", 1),
        ("a: " + "[" * 500, 1),
        ("a: !!int\n", 1),
        ("%YAML 1.9\n---\na: 1\n", 1),
    ],
)
def test_broken_yaml_is_refused_with_its_line(text, line):
    with pytest.raises(AmemError, match=f"line {line}:"):
        read_values(text)
