"""Learning without being told to: what hooks pick up, the inbox where it waits, and `learn`."""
