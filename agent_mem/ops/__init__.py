"""One module for each use case. Takes values, returns typed results, never prints."""
