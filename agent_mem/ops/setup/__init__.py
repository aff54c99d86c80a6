"""Creates a store, changes its settings and packs its history."""
