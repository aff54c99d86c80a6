"""The rules of the source tree that lint-imports cannot check."""

import re
from collections import Counter

from tests.harness import REPOSITORY

PACKAGE = REPOSITORY / "agent_mem"
MODULES = {path.relative_to(PACKAGE).as_posix(): path for path in PACKAGE.rglob("*.py") if path.name != "__init__.py"}


def test_no_folder_is_a_heap():
    sizes = Counter(name.rpartition("/")[0] for name in MODULES)
    assert [folder for folder, size in sizes.items() if size > 22] == ["cli/commands"]


def test_sql_lives_in_the_index_and_in_search():
    sql = re.compile(r"\b(?:SELECT|PRAGMA|ORDER BY|INDEXED BY)\b|\.execute\(|index\.(?:rows|number)\(|\.where\(")
    holders = {name for name, path in MODULES.items() if sql.search(path.read_text(encoding="utf-8"))}
    # The lock is SQLite's, but it holds no data.
    assert {name for name in holders if not name.startswith(("index/", "search/"))} == {"store/lock.py"}
