"""Stores and look-ups that the tests of an entry's life cycle share."""

import tarfile

from tests.harness import SHARED, git, run_git

LONG_AGO = "2020-01-05T10:00:00Z"
MULTI_LINE = "Refund rules:\n\n- full until 48 h\n  - [2020-01-01 10:00] not an entry <!-- id:zzzz -->\n横浜 too"
# As the npm tool or a person on Windows leaves it: no ids, raw continuation lines, no final newline.
OLD_NOTES = (
    '---\r\ndescription: "Old"\r\n---\r\n\r\n# Old\r\n\r\nProse that stays.\r\n\r\n'
    "- [2020-01-05 10:00] Moor bow first\r\nunless the wind is west\r\n"
    "- [2020-01-06 10:00] Fuel dock closes at six"
)


def old(id, text, **fields):
    return {"id": id, "text": text, "created": LONG_AGO, **fields}


def states(project):
    return {entry["id"]: entry["state"] for entry in project.entries("--all")}


def id_of(project, start):
    (found,) = {entry["id"] for entry in project.entries("--all") if entry["text"].startswith(start)}
    return found


def found(project, *arguments):
    return sorted(entry["text"] for entry in project.json("search", *arguments)["results"])


def meaning(project):
    """Every entry, without where it stands or when it last changed."""
    entries = ({**entry, "updated": None, "line": None, "merge": None} for entry in project.entries("--all"))
    return sorted(entries, key=lambda entry: (entry["id"], entry["branch"]))


def newest_commit(project):
    return git(project.store, "rev-parse", "HEAD")


def unpack_npm_store(project):
    with tarfile.open(SHARED / "fixtures/node-store.tar.gz") as archive:
        archive.extractall(project.folder, filter="data")
    return project


def traces(project, text, history=".git"):
    """Where the store has `text`: in a file's name or bytes, or in any git object, reachable or not."""
    wanted = text.lower().encode()
    places = [
        str(path)
        for path in project.store.rglob("*")
        if wanted in path.name.lower().encode() or (path.is_file() and wanted in path.read_bytes().lower())
    ]
    dump = run_git(project.store, "--git-dir", history, "cat-file", "--batch-all-objects", "--batch")
    dump.check_returncode()
    return [*places, "a git object"] if wanted in dump.stdout.lower() else places
