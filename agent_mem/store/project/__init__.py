"""The project around the store: its files and its git repository."""
