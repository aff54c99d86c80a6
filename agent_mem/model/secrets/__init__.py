"""Finding, masking and erasing credentials."""
