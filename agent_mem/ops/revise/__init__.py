"""Changing, retiring and restoring what is saved."""
