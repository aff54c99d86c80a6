"""What plain text says: its kind, topics and similarity."""
