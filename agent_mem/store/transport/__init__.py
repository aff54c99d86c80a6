"""The ways to reach a remote. `store.remote` is the way in."""
