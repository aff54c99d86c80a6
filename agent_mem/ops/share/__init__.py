"""Sharing memory by a remote, the project's git or a file."""
