"""Reads and writes the store's Markdown."""
