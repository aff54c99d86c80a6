"""Making, comparing and merging memory branches."""
