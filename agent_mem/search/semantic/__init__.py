"""Search by meaning. Only the extra `semantic` brings the libraries that these modules import."""
