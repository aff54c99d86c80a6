"""`amem import`: brings memory from files, other tools and past sessions into the store."""
