"""How often each entry was handed to a reader in this copy of the store. Losing a count does no harm."""

import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress

from agent_mem.index.sealed_database import remove_side_files
from agent_mem.store.local_files import USES
from agent_mem.store.store import Store


def count_uses(store: Store, ids: Sequence[str]) -> int:
    """Adds one to the count of each entry, and returns the first one's new count."""
    try:
        # This database keeps its journal in memory, so one on disk came with the project.
        remove_side_files(store, USES)
        with closing(sqlite3.connect(store.local(USES), timeout=0.05)) as database, database:
            database.execute("PRAGMA synchronous=OFF")
            database.execute("PRAGMA journal_mode=MEMORY")
            database.execute("CREATE TABLE IF NOT EXISTS uses (id TEXT PRIMARY KEY, total INT) WITHOUT ROWID")
            add = "INSERT INTO uses VALUES (?, 1) ON CONFLICT (id) DO UPDATE SET total = total + 1"
            database.executemany(add, [(entry_id,) for entry_id in ids])
            return int(database.execute("SELECT total FROM uses WHERE id = ?", ids[:1]).fetchone()[0])
    except (sqlite3.OperationalError, OSError, ValueError, TypeError):
        return 0
    except sqlite3.DatabaseError:
        with suppress(OSError):
            os.remove(store.local(USES))
        return 0
