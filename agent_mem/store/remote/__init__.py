"""Moving commits to and from a remote. `transfer` and `urls` are the interface to the layers above."""
