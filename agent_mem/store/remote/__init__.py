"""Moving commits to and from a remote."""
