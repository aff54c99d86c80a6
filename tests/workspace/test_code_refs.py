import os
import shutil
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_mem import AmemError
from agent_mem.model import code_fingerprints
from agent_mem.model.entry import Entry, Ref
from agent_mem.store import disk
from agent_mem.store.locate import require_store
from agent_mem.store.project.files import SOURCE_BYTES, ProjectFiles
from agent_mem.workspace import code_finder
from agent_mem.workspace.code_refs import RefChecker, project_path, refs_for
from agent_mem.workspace.records import RefStatus
from agent_mem.workspace.workspace import Workspace

HEAD = "import tides\n\n\ndef depth(berth):\n    return tides.low(berth) + berth.dredged\n\n\n"
BOOK = (
    "def book(berth, boat):\n    berth.lock(timeout=5)\n    if boat.draught > depth(berth):\n"
    "        raise TooShallow(berth)\n    return berth.assign(boat)\n"
)
TAIL = "\n\ndef release(berth):\n    berth.boat = None\n    return berth.unlock()\n"
CODE = HEAD + BOOK + TAIL
EDITED = BOOK.replace("timeout=5", "timeout=9")
TWIN = BOOK.replace("def book", "def rebook")
OTHER = "def invoice(boat):\n    return boat.length * RATE\n"

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs links and FIFOs")


def workspace(project, folder=""):
    return Workspace(require_store(str(project.folder)), str(project.folder / folder))


def cite(project, place, code=CODE):
    project.write(place.partition(":")[0], code)
    return refs_for(workspace(project), [place], "")[0]


def check(project, ref):
    return RefChecker(workspace(project)).statuses(Entry("abcd", 1, refs=(ref,)))[0]


@pytest.mark.parametrize(
    ("code", "status", "lines"),
    [
        (CODE, "fresh", "8-12"),
        ("# Harbour\n\n" + CODE, "fresh", "10-14"),
        (BOOK + HEAD + TAIL, "fresh", "1-5"),
        (HEAD + "class Desk:\n" + textwrap.indent(BOOK, "\t") + TAIL, "fresh", "9-13"),
        ("\ufeff" + CODE.replace("\n", "\r\n").rstrip(), "fresh", "8-12"),
        (CODE.replace("berth.boat = None", "berth.clear()"), "fresh", "8-12"),
        (CODE + EDITED, "fresh", "8-12"),
        (BOOK + CODE, "fresh", "13-17"),
        (HEAD + EDITED + TAIL, "changed", "8-12"),
        (HEAD + TWIN + TAIL, "changed", "8-12"),
        (HEAD + TAIL + EDITED, "changed", "13-17"),
        (HEAD + BOOK.replace("    if", "    log(boat)\n    if") + TAIL, "changed", "8-13"),
        (HEAD + "def book(request):\n    pass\n" + TAIL, "changed", "8-9"),
        (HEAD + EDITED + TAIL + BOOK, "changed", "8-12"),
        (HEAD + TAIL, "missing", "8-12"),
        (HEAD + OTHER + TAIL, "missing", "8-12"),
        ("", "missing", "8-12"),
    ],
    ids=lambda value: value if 0 < len(value) < 9 else "code",
)
def test_what_became_of_a_function(project, code, status, lines):
    ref = cite(project, "src/desk.py:8-12")
    project.write("src/desk.py", code)
    assert check(project, ref) == RefStatus("src/desk.py", status, lines)


@pytest.mark.parametrize(
    ("place", "code", "status"),
    [
        ("9-12", HEAD + EDITED + TAIL + TWIN, "changed"),
        ("9-12", HEAD + BOOK + TAIL + TWIN.replace("=5", "=9"), "fresh"),
        ("9-12", HEAD + TAIL + TWIN, "changed"),
        ("8-12", HEAD + TAIL + TWIN, "missing"),
    ],
    ids=["edited", "twin edited", "body deleted", "function deleted"],
)
def test_a_twin_does_not_stand_in_for_the_original(project, place, code, status):
    ref = cite(project, f"desk.py:{place}", CODE + TWIN)
    project.write("desk.py", code)
    assert check(project, ref).status == status


@pytest.mark.parametrize(
    ("code", "status"),
    [("B = 2\nPORT = 8080\n", "fresh"), ("A = 1\nPORT = 9090\nB = 2\n", "changed"), ("A = 1\nB = 2\n", "missing")],
)
def test_one_line(project, code, status):
    ref = cite(project, "settings.py:2", "A = 1\nPORT = 8080\nB = 2\n")
    project.write("settings.py", code)
    assert check(project, ref).status == status


def test_whole_files_and_folders(project):
    file, blank = cite(project, "src/desk.py"), cite(project, "src/__init__.py", "")
    (folder,) = refs_for(workspace(project), ["src/"], "")
    project.write("src/desk.py", CODE.replace("\n", "\r\n"))
    assert [check(project, ref).status for ref in (file, blank, folder)] == ["fresh"] * 3
    project.write("src/desk.py", CODE + OTHER)
    assert [check(project, ref).status for ref in (file, folder)] == ["changed", "fresh"]
    shutil.rmtree(project.folder / "src")
    project.write("lib/__init__.py", "")
    assert [check(project, ref).status for ref in (file, blank, folder)] == ["missing"] * 3


@pytest.mark.parametrize(("place", "lines"), [("src/desk.py:8-12", "8-12"), ("src/desk.py", None)])
def test_a_renamed_file_is_followed(project, place, lines):
    ref = cite(project, place)
    project.write("a_twin.py", OTHER + BOOK)
    os.renames(project.folder / "src/desk.py", project.folder / "lib/office.py")
    assert check(project, ref) == RefStatus("src/desk.py", "fresh", lines, "lib/office.py")
    os.rename(project.folder / "lib", project.folder / "app")
    project.write("app/office.py", HEAD + EDITED + TAIL)
    assert check(project, ref) == RefStatus("src/desk.py", "changed", lines, "app/office.py")
    os.remove(project.folder / "app/office.py")
    # Once they are left in only one other file, the lines count as moved there.
    assert check(project, ref).moved_to == ("a_twin.py" if lines else None)
    os.remove(project.folder / "a_twin.py")
    assert check(project, ref) == RefStatus("src/desk.py", "missing", lines)


def test_a_copy_pasted_after_the_last_function_does_not_hide_an_edit(project):
    ref = cite(project, "desk.py:8-12", HEAD + BOOK)
    project.write("desk.py", HEAD + EDITED + BOOK)
    assert check(project, ref) == RefStatus("desk.py", "changed", "8-12")


def test_a_file_that_shares_a_few_lines_is_no_rename(project):
    ref = cite(project, "desk.py:8-12")
    project.write("other.py", HEAD + OTHER)
    os.remove(project.folder / "desk.py")
    assert check(project, ref) == RefStatus("desk.py", "missing", "8-12")


def test_copies_that_are_not_the_projects_own_are_no_rename(project):
    ref = cite(project, "desk.py:8-12")
    project.write(".gitignore", "out/\n")
    project.write("worktree/.git", "gitdir: elsewhere")
    for folder in ("out", "node_modules/desk", "worktree"):
        project.write(f"{folder}/desk.py", CODE)
    os.remove(project.folder / "desk.py")
    assert check(project, ref).status == "missing"


def test_a_search_is_not_repeated_until_a_file_is_touched(project, monkeypatch):
    ref = cite(project, "desk.py:8-12")
    project.write("other.py", OTHER)
    os.remove(project.folder / "desk.py")
    later = disk.now() + 10 * code_finder._TICK
    monkeypatch.setattr(disk, "now", lambda: later)
    assert check(project, ref).status == "missing"
    read, real = [], ProjectFiles.read
    monkeypatch.setattr(ProjectFiles, "read", lambda files, path: read.append(path) or real(files, path))
    assert check(project, ref).status == "missing"
    assert "other.py" not in read
    os.utime(project.write("office.py", CODE), (later / 1000, later / 1000))
    assert check(project, ref).moved_to == "office.py"


def test_paths_are_kept_relative_to_the_project(project):
    for path in ("src/desk.py", "README.md", "src/README.md", "Makefile"):
        project.write(path, CODE)
    inside = workspace(project, "src")
    places = ["desk.py:8", "README.md", "../README.md", "Makefile", f"{project.folder}/src/desk.py:8-8"]
    assert [ref[:3] for ref in refs_for(inside, places, "")] == [
        ("src/desk.py", 8, 8),
        ("src/README.md", 0, 0),
        ("README.md", 0, 0),
        ("Makefile", 0, 0),
    ]
    assert [project_path(inside, path) for path in ("..", ".", "gone.py", "src")] == [".", "src", "src/gone.py", "src"]


def test_files_named_in_the_text(project):
    paths = ["src/desk.py", "README.md", "Makefile", "app/[id]/page.tsx"]
    for path in paths:
        project.write(path, CODE)
    text = "See `src/desk.py:8`, (README.md) and Makefile. Not gone.py, src/ or .context/main.md; app/[id]/page.tsx."
    assert refs_for(workspace(project), [], text) == tuple(Ref(path, loose=True) for path in paths)
    assert [ref.loose for ref in refs_for(workspace(project), ["README.md"], "README.md")] == [False]


@pytest.mark.parametrize(
    ("place", "cause"),
    [
        ("gone.py:1", "not found"),
        ("src/desk.py:8-99", "past the end"),
        ("src/desk.py:0", "Invalid lines"),
        ("src/desk.py:9-8", "Invalid lines"),
        ("src/desk.py:2-3", "blank"),
        ("src:1", "a folder"),
        ("../desk.py", "not inside"),
        ("a\0b", "not inside"),
        ("", "not inside"),
        (".context/main.md", ".context or .git"),
        (".git/config", ".context or .git"),
    ],
)
def test_refusals(project, place, cause):
    project.write("src/desk.py", CODE)
    with pytest.raises(AmemError, match=cause):
        refs_for(workspace(project), [place], "")


@posix_only
def test_a_ref_from_elsewhere_reads_only_the_projects_regular_files(project):
    ref = cite(project, "desk.py:8-12")
    outside = project.folder.parent / "outside.py"
    os.rename(project.folder / "desk.py", outside)
    project.write(".context/desk.py", CODE)
    os.symlink(outside, project.folder / "link.py")
    os.symlink(outside.parent, project.folder / "up")
    os.mkfifo(project.folder / "pipe")
    for path in ("../outside.py", str(outside), "link.py", "up/outside.py", "pipe", ".context/desk.py", "a\0b"):
        assert check(project, ref._replace(path=path)).status == "missing"
        assert check(project, Ref(path, loose=True)).status == "missing"
    with pytest.raises(AmemError, match="link"):
        refs_for(workspace(project), ["link.py"], "")


def test_a_large_file_is_not_read(project):
    ref = cite(project, "desk.py:8-12")
    project.write("desk.py", CODE + "\n" * SOURCE_BYTES)
    assert check(project, ref).status == "changed"
    assert refs_for(workspace(project), ["desk.py"], "") == (Ref("desk.py"),)


lines = st.lists(st.sampled_from(["", "}", "x = 1", "x = 2", *CODE.splitlines()]), max_size=14)


@given(lines, lines, lines, lines)
def test_cited_lines_are_found_in_place_and_never_invented(above, middle, below, other):
    middle = ["berth.moor()", *middle, "}"]
    source, unrelated = (code_fingerprints.Source("\n".join(text).encode()) for text in (above + middle + below, other))
    first, last = len(above) + 1, len(above) + len(middle)
    cited = code_fingerprints.of_lines(source, first, last)
    assert code_fingerprints.read_fingerprint(code_fingerprints.write_fingerprint(cited)) == cited
    assert code_fingerprints.find_lines(source, cited, first) == ("fresh", first, last)
    found = code_fingerprints.find_lines(unrelated, cited, first)
    assert found.status == "missing" or (found.status == "changed" and unrelated.span(found.first, found.last))


@given(st.lists(st.text("01z", max_size=26), max_size=12).map(".".join))
def test_a_damaged_fingerprint_is_never_fresh(text):
    if cited := code_fingerprints.read_fingerprint(text):
        assert code_fingerprints.find_lines(code_fingerprints.Source(CODE.encode()), cited, 8).status != "fresh"
