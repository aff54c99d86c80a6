"""Merges entries, prose and whole stores."""
