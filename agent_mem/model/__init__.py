"""Entries, their Markdown and their merge. Pure: no files, clock or environment."""
