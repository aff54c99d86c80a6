"""The derived index of the store, and ranking over it."""
