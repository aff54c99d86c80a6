"""Settings files are edited in place, whatever their layout."""

import json
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from agent_mem.model.agent_files import jsonc_edit

GAPS = st.sampled_from(["", " ", "\n", "\r\n\t", "/*c*/", " //c\n", "\n  //c, ] \n  "])
LISTS = st.lists(st.sampled_from([1, "a//b", "]", {"k": []}]), max_size=3)


def value_of(text):
    return jsonc_edit.parse(text, "settings", allows_comments=True)


@st.composite
def json_with_random_layout(draw):
    value = {"first": draw(LISTS), "list": draw(LISTS), **draw(st.sampled_from([{}, {"last": None}]))}
    tokens = re.findall(r'"[^"]*"|\w+|\S', json.dumps(value))
    return value, "".join(draw(GAPS) + token for token in tokens) + draw(GAPS)


@settings(max_examples=50)
@given(json_with_random_layout())
def test_adding_and_removing_an_item_changes_nothing_else(case):
    value, text = case
    longer = jsonc_edit.appended(text, ["list"], None, {"new": [1]})
    assert value_of(longer) == value | {"list": [*value["list"], {"new": [1]}]}
    assert jsonc_edit.removed(jsonc_edit.appended(text, [], "new", [1]), ["new"]) == text


@settings(max_examples=50)
@given(json_with_random_layout(), st.integers(0, 2))
def test_removing_any_item_keeps_the_comments_beside_it(case, place):
    value, text = case
    text = jsonc_edit.appended(text, ["list"], None, 7)
    items = [*value["list"], 7]
    gone = items.pop(place := place % len(items))
    shorter = jsonc_edit.removed(text, ["list", place])
    assert {"list": []} | value_of(shorter) == value | {"list": items}
    if items and not isinstance(gone, dict):
        assert shorter.count("c") == text.count("c")
