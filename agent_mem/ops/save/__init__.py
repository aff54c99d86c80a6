"""Adding entries and files, and committing them."""
