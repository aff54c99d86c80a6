"""`push` and `pull`: sharing the store through a git remote."""
