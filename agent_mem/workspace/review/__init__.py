"""Holds the changes that others made until this user has approved them."""
