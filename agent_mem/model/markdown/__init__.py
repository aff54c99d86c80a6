"""Reading and writing the store's Markdown."""
