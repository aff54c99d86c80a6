"""Reads and edits the files of coding agents and other tools: rule blocks, settings and foreign Markdown."""
