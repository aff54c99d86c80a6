"""Entries, their Markdown form and their merge. Nothing here uses files, the clock or the environment."""
