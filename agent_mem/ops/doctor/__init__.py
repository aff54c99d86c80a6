"""`doctor`: one module for each area, and the table of checks in `checks`."""
