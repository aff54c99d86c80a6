"""`import`: memory from outside the store."""
