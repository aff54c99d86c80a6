"""Small records in `.local/`, which belong to this machine."""
