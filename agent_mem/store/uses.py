"""How often each entry was handed to a reader in this copy of the store. Losing a count does no harm."""

import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress

from agent_mem.store.store import Store

_FILE = "uses.sqlite"


def count_uses(store: Store, ids: Sequence[str]) -> int:
    """Add one to each. Gives the first one's new count."""
    try:
        with closing(sqlite3.connect(store.local(_FILE), timeout=0.05)) as database, database:
            database.execute("PRAGMA synchronous=OFF")
            database.execute("PRAGMA journal_mode=MEMORY")
            database.execute("CREATE TABLE IF NOT EXISTS uses (id TEXT PRIMARY KEY, total INT) WITHOUT ROWID")
            add = "INSERT INTO uses VALUES (?, 1) ON CONFLICT (id) DO UPDATE SET total = total + 1"
            database.executemany(add, [(entry_id,) for entry_id in ids])
            return int(database.execute("SELECT total FROM uses WHERE id = ?", ids[:1]).fetchone()[0])
    except sqlite3.OperationalError:
        return 0
    except sqlite3.DatabaseError:
        with suppress(OSError):
            os.remove(store.local(_FILE))
        return 0
