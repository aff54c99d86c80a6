"""Search by meaning. These modules import libraries that are installed only with the `semantic` extra."""
