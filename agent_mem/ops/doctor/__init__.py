"""`amem doctor`: each module checks one area, and `checks` lists and runs all the checks."""
