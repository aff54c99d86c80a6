"""Matches queries against the index, and ranks the results."""
