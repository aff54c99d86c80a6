"""The SQLite read model: tables derived from the files, and the queries on them."""
