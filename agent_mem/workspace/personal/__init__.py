"""The user's own store, as a project sees it."""
