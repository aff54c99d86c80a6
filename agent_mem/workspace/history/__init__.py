"""The history of single entries."""
