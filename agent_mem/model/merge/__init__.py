"""Merging entries, prose and whole stores."""
