"""The store on disk: finding it, settings, the lock, transactions, history and remotes."""
