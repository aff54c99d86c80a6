"""Making a store and keeping it in order."""
