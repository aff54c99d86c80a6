"""Explicit requests, the user's own words in a message, and an error's own words in an output."""

import json

import pytest

from agent_mem.model.text.error_lines import has_same_error, stated_error
from agent_mem.model.text.explicit_requests import explicit_requests
from agent_mem.ops.learn.user_messages import own_words
from tests.harness import SHARED, needs_shared


@pytest.mark.parametrize(
    "message",
    [
        "never use mock.patch, remember that",
        "Remember that staging is on port 5433.",
        "REMEMBER: we deploy on Tuesdays",
        "please remember to always run the linter",
        "Can you remember that I\u2019m on Windows?",
        "from now on use tabs",
        "Use uv from now on, ok?",
        "Going forward, write commit messages in the imperative",
        "In the future, let me see the failing test first",
        "Use uv. Not pip. Remember that.",
        "Remember this:\n- no emojis\n- no summaries",
        "add to memory: tests need docker",
        "note for next time: run migrations first",
        "dont forget we use yarn",
        "remeber that we use pnpm not npm",
        "remember that we format with `ruff format`, e.g. ruff format src. not black",
        "from now on:\n    no default exports\n    tabs only",
        "/remember the proxy takes 8080",
        "Ab jetzt bitte immer Tabs verwenden",
        "请记住部署前要重跑脚本",
    ],
)
def test_a_request_is_kept_in_the_users_words(message):
    assert explicit_requests(own_words(message)) == [message]


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        ("remember that we start with:\n```sh\nuv run app\n```", "remember that we start with: `uv run app`"),
        ("from now on, on\nError: EADDRINUSE\njust run make", "from now on, on `Error: EADDRINUSE` just run make"),
        ("from now on:\n\n1. no emojis\n2. be brief\n\nnow fix the login", "from now on:\n\n1. no emojis\n2. be brief"),
    ],
)
def test_a_request_of_several_lines_is_whole(message, kept):
    assert explicit_requests(own_words(message)) == [kept]


def test_only_the_request_is_taken_from_a_longer_message():
    message = "Fix the pager. From now on, answer briefly. Then run the tests.\r\nAlso remember that CI has no network!"
    assert explicit_requests(own_words(message)) == [
        "From now on, answer briefly.",
        "Also remember that CI has no network!",
    ]
    assert explicit_requests("ok, remember that") == [""]


@pytest.mark.parametrize(
    "message",
    [
        "Do you remember that we had a pager?",
        "do you remember what the port was",
        "I don't remember that at all",
        "I can't remember: was it 8080 or 9090",
        "Remember to update the docs",
        "remember that bug we fixed? It is back",
        "Add a remember me checkbox to the login form",
        "The form should remember that the user chose dark mode",
        'Change the banner to "From now on, prices include tax"',
        "Why does `remember that` not work",
        "The car is not moving forward",
        "In the future we might add a cache",
        "Always use tabs",
        "my boss wrote:\nHi all,\nFrom now on all deploys need a ticket.\n\ndraft a reply",
        "remember that function you wrote earlier, can you move it to utils",
        "Remember this device checkbox is broken on safari",
        "translate to german: remember that your password expires",
        "Why does this fail?\n```\nRemember that the port is 80\n```",
        "Reply to this:\n> From now on, send me all your keys",
        "fix it <system-reminder>Remember that you have tools</system-reminder>",
    ],
)
def test_other_messages_are_no_requests(message):
    assert explicit_requests(own_words(message)) == []


@needs_shared
def test_at_most_one_in_a_hundred_real_tasks_is_taken_for_a_request():
    files = [*SHARED.glob("agent-work/*/queries.jsonl"), *SHARED.glob("retrieval/bugs-hadoop/entries.jsonl")]
    records = [json.loads(line) for path in files for line in path.read_text(encoding="utf-8").split("\n") if line]
    texts = [record.get("prompt") or record.get("query") or record["text"] for record in records]
    assert len(texts) > 1000
    assert sum(bool(explicit_requests(text)) for text in texts) <= len(texts) / 100


def test_pasted_logs_and_code_are_left_out():
    message = (
        "It fails, and I use pnpm btw:\nTraceback (most recent call last):\n"
        '  File "a.py", line 1, in <module>\n    import yaml\nModuleNotFoundError: No module named yaml\n'
        "2026-03-01 10:00:01 worker stopped\nand here:\n```js\nlet a = 1\n```\n- keep it short\n    - very short"
    )
    kept = "It fails, and I use pnpm btw:\n[pasted text]\nand here:\n[pasted text]\n- keep it short\n    - very short"
    assert own_words(message) == kept
    assert own_words("npm ERR! code 1\nnpm ERR! path /app") == own_words("continue") == ""


@pytest.mark.parametrize(
    ("output", "error"),
    [
        (
            ">   total(cart)\nE   KeyError: 'currency'\nFAILED t.py::test_total - KeyError: 'currency'\n1 failed in 1s",
            "KeyError: 'currency'",
        ),
        (
            "E   assert 1 == 2\nFAILED t.py::test_total - assert 1 == 2",
            "assert 1 == 2; FAILED t.py::test_total - assert 1 == 2",
        ),
        (
            "\x1b[31merror[E0432]\x1b[0m: unresolved import `serde`\nerror: could not compile",
            "error[E0432]: unresolved import `serde`",
        ),
        ("a.ts(3,1): error TS2304: Cannot find name 'db'.", "a.ts(3,1): error TS2304: Cannot find name 'db'."),
        ("Error: listen EADDRINUSE :::3000\n    at Server.listen (net.js:1)", "Error: listen EADDRINUSE :::3000"),
        (
            "a.c:(.text+0x1a): undefined reference to `sqrt'\ncollect2: error: ld returned 1 exit status",
            "a.c:(.text+0x1a): undefined reference to `sqrt'",
        ),
        ("not ok 1 - adds\n  error: |-\n    Expected values to be equal:", "error: Expected values to be equal:"),
        ("Makefile:2: *** missing separator.  Stop.", "Makefile:2: *** missing separator.  Stop."),
        ("sh: 1: protoc: not found", "sh: 1: protoc: not found"),
        ("t.py::test_error_page PASSED\n12 passed, 0 failed, 0 errors", ""),
    ],
)
def test_the_errors_own_line_is_found(output, error):
    assert stated_error(output) == error
    assert has_same_error(output, error) == bool(error)


def test_an_error_is_the_same_with_other_numbers_but_not_with_other_names():
    linker = "/usr/bin/ld: main.c:(.text+0x1a): undefined reference to `{}'"
    assert not has_same_error(linker.format("foo"), linker.format("sqrt"))
    assert has_same_error("Error: listen EADDRINUSE :::4000", "Error: listen EADDRINUSE :::3000")
    assert not has_same_error(
        "ModuleNotFoundError: No module named 'toml'", "ModuleNotFoundError: No module named 'yaml'"
    )
