"""The store's own git repository."""
