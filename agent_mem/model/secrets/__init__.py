"""Finds, masks and erases credentials."""
