"""Putting amem into the files of coding agents, and taking it out again."""
