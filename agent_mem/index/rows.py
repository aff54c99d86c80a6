"""The tables of the index, and an entry as one of their rows."""

import json
import sqlite3
from typing import NamedTuple
from zlib import crc32

from agent_mem.model.entry import Entry, Note, Ref

# Raise this whenever the tables or their content change, so that an older index is rebuilt.
VERSION = 7
PROSE = "prose"

SCHEMA = """
CREATE TABLE files (
    path TEXT PRIMARY KEY, signature TEXT, size INT, checksum INT, characters INT, newline TEXT,
    tail INT, tail_line INT, description TEXT, size_limit INT, read_only INT, conflicts INT, problem TEXT
);
-- A row's line counts from the start of its part, so that an edit renumbers only the rows of one part.
CREATE TABLE parts (
    num INTEGER PRIMARY KEY, path TEXT, lines_above INT, size INT,
    checksum INT  -- NULL if the part must be read again, even if it is unchanged
);
CREATE INDEX parts_by_path ON parts (path, lines_above);
CREATE TABLE rows (
    num INTEGER PRIMARY KEY, layer TEXT, id TEXT,
    shown INT,    -- it stands for its id in its layer; further copies do not
    differs INT,  -- it is on main, or says something that main does not
    state TEXT, kind TEXT, importance INT, created INT, updated INT, session TEXT, author TEXT, home TEXT, is_open INT,
    valid_from INT, valid_until INT, retired INT, has_refs INT, size INT, wording INT, done INT,
    is_automatic INT,  -- a hook wrote it
    scope TEXT,   -- its scopes, one on each line
    path TEXT, part INT, line INT, checksum INT, marks TEXT,
    own TEXT,     -- the entry as it is written here
    joined TEXT   -- with all its copies in this layer and on main, where that is different
);
CREATE INDEX rows_by_id ON rows (id);
CREATE INDEX rows_by_path ON rows (path, part, line);
CREATE INDEX rows_by_wording ON rows (wording);
CREATE INDEX rows_by_time ON rows (created);
CREATE INDEX rows_by_home ON rows (home, state, created);
CREATE INDEX rows_by_session ON rows (session, created) WHERE session != '';
CREATE INDEX rows_on_branches ON rows (layer, id) WHERE layer != 'main';
CREATE INDEX rows_hidden ON rows (id) WHERE NOT shown;
CREATE INDEX rows_retired ON rows (retired) WHERE retired > 0;
CREATE INDEX rows_expiring ON rows (valid_until) WHERE valid_until > 0;
CREATE INDEX rows_scoped ON rows (scope) WHERE scope != '';
-- These two hold all that the snapshot's counts ask for, which spares them a visit to each row.
CREATE INDEX rows_important
    ON rows (importance, created, num, shown, layer, state, kind, is_open, path, id, done, valid_until)
    WHERE importance < 2;
CREATE INDEX rows_open
    ON rows (created, num, importance, shown, layer, state, kind, is_open, path, id, done, valid_until)
    WHERE is_open;
CREATE INDEX rows_of_sessions ON rows (created) WHERE kind = 'session';
CREATE INDEX rows_of_preferences ON rows (created) WHERE kind = 'preference';
CREATE INDEX rows_instructive ON rows (created) WHERE kind IN ('lesson', 'mistake', 'decision', 'pattern')
    AND state = 'live';
CREATE INDEX rows_live ON rows (created) WHERE state = 'live';
CREATE VIRTUAL TABLE words USING fts5 (title, body, tags, tokenize = 'porter unicode61 remove_diacritics 2');
CREATE TABLE marks (mark TEXT, num INT, PRIMARY KEY (mark, num)) WITHOUT ROWID;
CREATE TABLE tallies (mark TEXT, layer TEXT, total INT, PRIMARY KEY (layer, mark)) WITHOUT ROWID;
CREATE INDEX tallies_by_total ON tallies (layer, total);
"""

# A mark is a tag, topic, cited path or home file, with one of these prefixes. The table `marks` finds the rows that
# have a mark, and `tallies` counts the live ones.
TAG, TOPIC, CODE_PATH, HOME = "#", "@", "/", ">"

# This follows `IN`, and takes a list of any length as one JSON value.
JSON_LIST = "(SELECT value FROM json_each(?))"

LINE_IN_FILE = "line + coalesce((SELECT lines_above FROM parts WHERE parts.num = part), 0)"
ROW_COLUMNS = f"num, layer, path, {LINE_IN_FILE}, coalesce(joined, own)"


class Row(NamedTuple):
    num: int
    layer: str
    path: str
    line: int
    entry: Entry
    # True once the gate has masked the entry's credentials, so that this is not done twice.
    is_masked: bool = False
    is_personal: bool = False


class IndexedFile(NamedTuple):
    path: str
    signature: str = ""
    size: int = 0
    checksum: int = 0
    # This is kept only for a file that has a `size_limit`.
    characters: int = 0
    newline: str = "\n"
    # The byte offset and line at which the file's last entry starts. An append changes nothing before them.
    tail: int = 0
    tail_line: int = 1
    description: str = ""
    size_limit: int = 0
    read_only: bool = False
    conflicts: int = 0
    problem: str = ""


_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode
_NESTED = {
    "tags": str,
    "withdrawn": int,
    "extra": str,
    "scope": str,
    "stamps": tuple,
    "refs": Ref._make,
    "notes": Note._make,
}
_NESTED_AT = [(Entry._fields.index(name), make) for name, make in _NESTED.items()]


def pack(entry: Entry) -> str:
    return _encode(entry)


def unpack(packed: str) -> Entry:
    try:
        values = json.loads(packed)
    except (ValueError, TypeError) as error:
        raise sqlite3.DatabaseError("a row of the index is corrupt") from error
    for at, make in _NESTED_AT:
        values[at] = tuple(map(make, values[at])) if values[at] else ()  # type: ignore[call-overload]
    return Entry._make(values)


def wording_key(entry: Entry) -> int:
    """Returns the checksum by which an entry with the same text is found."""
    return crc32(" ".join(entry.body.split()).encode())
