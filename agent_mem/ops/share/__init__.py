"""Sharing memory through a remote, the project's git repository or a file."""
