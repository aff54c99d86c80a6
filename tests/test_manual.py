"""The manual's examples print what it shows, and its links lead somewhere."""

import os
import re
import subprocess
import sysconfig

import pytest

from agent_mem.model.settings import SETTINGS
from tests.harness import REPOSITORY, typed_commands

PAGES = [REPOSITORY / "README.md", REPOSITORY / "CHANGELOG.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
QUICK_START = REPOSITORY / "docs/quick-start.md"
# A command after `$ ` with its here-document, if it has one, and then the lines up to the next command.
EXAMPLE = re.compile(r"(?m)^\$ (.* <<'EOF'\n(?s:.*?)\nEOF|.*)\n((?:(?!\$ ).*\n)*)")
NEW_ID = re.compile(r" id:(\w{8})")
# These parts of the output differ between runs.
VARIABLE = re.compile(
    r"""
    \d{4}-\d\d-\d\d | \d\d:\d\d | \b\dm\b  # a date, a time or an age
    | \ t:\w+ | rules-\d+                  # milliseconds, in a comment or a folder's name
    | (?:Commit|committed):\ \w{7}         # a commit's hash
    """,
    re.VERBOSE,
)


def text_of(page):
    return (REPOSITORY / page).read_text(encoding="utf-8")


def examples_in(page):
    """Returns each command of the page's `console` blocks, with the output that the page shows for it."""
    blocks = re.findall(r"```console\n(.*?)```", text_of(page), re.DOTALL)
    return [example for block in blocks for example in EXAMPLE.findall(block)]


def output_of(project, command):
    if not command.startswith("amem "):
        return subprocess.check_output(command, shell=True, cwd=project.folder, encoding="utf-8")
    ((words, text),) = typed_commands(command)
    code, out, err = project.run(*words, stdin=text)
    assert code == 0, err
    return (err + out).replace(str(project.folder.parent), "/home/robin")


def check_examples(project, *pages):
    """Runs the pages' examples in order, and compares their output with what the pages show."""
    real_ids = {}

    def with_real_ids(text):
        return re.sub(r"\w{8}", lambda found: real_ids.get(found[0], found[0]), text)

    for page in pages:
        for command, shown in examples_in(page):
            printed = output_of(project, with_real_ids(command))
            real_ids.update(zip(NEW_ID.findall(shown), NEW_ID.findall(printed), strict=False))
            assert VARIABLE.sub("", printed).rstrip() == VARIABLE.sub("", with_real_ids(shown)).rstrip(), command


def test_the_readme_prints_what_it_shows(project):
    assert examples_in("README.md")
    check_examples(project, "README.md")


def test_the_readmes_first_command_finds_what_it_saved(empty):
    """The steps that install amem are tested by `.ci/packaging`."""
    line = re.search(r"```sh\n(.*)\n```", text_of("README.md"))[1]
    *_, found = [empty.ok(*words) for words, _ in typed_commands(line)]
    assert "We deploy on Tuesdays" in found


@pytest.mark.skipif(os.name != "posix", reason="needs sh")
@pytest.mark.parametrize("page", [page for page in PAGES[2:] if examples_in(page)], ids=lambda page: page.name)
def test_a_page_prints_what_it_shows_after_the_quick_start(empty, monkeypatch, page):
    # The quick start first puts amem on the PATH, where `doctor` looks for it.
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    empty.git("init", "-q", "-b", "main")
    pages = [page] if page == QUICK_START else [QUICK_START, page]
    check_examples(empty, *pages)


def test_the_python_example_prints_what_it_shows(empty, monkeypatch, capsys):
    monkeypatch.chdir(empty.folder)
    page = text_of("docs/python-api.md")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    printed = capsys.readouterr().out
    assert "decision Chose PKCE" in printed
    assert f"```text\n{printed}```" in page


def test_links_lead_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
            target = page.parent / path if path else page
            headings = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE) if anchor and target.exists() else []
            anchors = {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
            if not target.exists() or anchor not in {"", *anchors}:
                broken.append((page.name, path, anchor))
    assert broken == []


def test_the_readme_lists_every_page_and_the_manual_every_setting():
    assert [page.name for page in PAGES[2:] if f"(docs/{page.name})" not in text_of("README.md")] == []
    assert [key for key in SETTINGS if f"| `{key}` |" not in text_of("docs/settings.md")] == []
