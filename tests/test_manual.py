"""The examples of the README and the quick start run, and the manual's links lead somewhere."""

import os
import re
import sysconfig

from agent_mem.model.settings import SETTINGS
from tests.harness import REPOSITORY, typed_commands

PAGES = [REPOSITORY / "README.md", REPOSITORY / "CHANGELOG.md", *sorted((REPOSITORY / "docs").glob("*.md"))]


def text_of(page):
    return (REPOSITORY / page).read_text(encoding="utf-8")


def run_examples(project, page):
    """The output of the page's amem commands. The steps that install it are `.ci/packaging`'s to test."""
    script = "".join(re.findall(r"```sh\n(.*?)```", text_of(page), re.DOTALL))
    return [project.ok(*words, stdin=text) for words, text in typed_commands(script)]


def test_the_readme_finds_what_it_saved(empty):
    *_, snapshot, found = run_examples(empty, "README.md")
    assert "close the pool in teardown" in snapshot
    assert "Chose PKCE" in found


def test_the_quick_start_runs_and_prints_what_it_shows(empty, monkeypatch):
    def without_ids(text):
        return re.sub(r"\[\w{8} \dm\]", "[]", text)

    # As after its first step: `doctor` looks for amem where the hooks will.
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    printed = without_ids("".join(run_examples(empty, "docs/quick-start.md")))
    (shown,) = re.findall(r"```text\n(.*?)```", text_of("docs/quick-start.md"), re.DOTALL)
    assert without_ids(shown) in printed


def test_the_python_example_runs(empty, monkeypatch, capsys):
    monkeypatch.chdir(empty.folder)
    exec(re.search(r"```python\n(.*?)```", text_of("docs/python-api.md"), re.DOTALL)[1], {})
    assert "decision Chose PKCE" in capsys.readouterr().out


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
